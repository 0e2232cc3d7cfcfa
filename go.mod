module gomon

go 1.26

require (
	github.com/google/go-cmp v0.7.0 // indirect
	github.com/jedib0t/go-pretty/v6 v6.9.2 // indirect
	github.com/spf13/pflag v1.1.0 // indirect
)
