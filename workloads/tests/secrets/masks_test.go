package secrets

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"gomon/internal/must"
	"gomon/workloads/mpitest"
)

func TestMain(m *testing.M) { mpitest.Main(m) }

// recorded takes commands with a NUL after each argument.
func recorded(t *testing.T, size int, commands ...string) []string {
	t.Helper()
	monitor, dir := filepath.Join(mpitest.Root(t), "monitor"), t.TempDir()
	args := []string{"setarch", "-R", mpitest.Compile(t, nil, "testdata/masks.c", monitor+"/command.c", "-D_GNU_SOURCE",
		"-I", monitor, "-I", monitor+"/internal/base", "-fsanitize=address,undefined", "-fno-sanitize-recover=all"), fmt.Sprint(size)}
	for i, command := range commands {
		args = append(args, fmt.Sprint(i))
		must.Succeed(t, os.WriteFile(filepath.Join(dir, fmt.Sprint(i)), []byte(command), 0o666))
	}
	return strings.Split(mpitest.Run(t, mpitest.Job{Args: args, Dir: dir, Bare: true}).Stdout, "\x00")[:len(commands)]
}

// In these tables a | divides arguments, and § stands for the secret.
var (
	ordinary = []string{
		"--keyframes|10", "--tokens|512", "--max_tokens=512", "--keys|1000", "--key-size|256", "--password-file|/run/pw", "--keyword=x",
		"--no-password|in.dat", "--fft|cooley-tukey|8", "--monkey=1", "--passes|3", "--bypass|1", "--sig|0.5", "--secretion=0.1", "--author|ada",
		"tokenring|--with-mpit", "-in|server.key|out.dat", "in.dat|key|7", "/data/token/in|5", "a=1,b=2", "12:30", "ada@example.org", "", "two words",
		"https://example.org:8080/a@b?page=2", "http://token.example.org:80/", "http://[::1]:80/@x", "file:///tmp/a@b", "://",
	}
	secret = []string{
		"--password=§", "--password|§", "-token|§", "API_KEY=§", "db.secret:§", "--apiKey|§", "--APIKey=§", "-Dpassword=§", "--db-pass|§",
		"PGPASSWORD=§", "AWS_SECRET_ACCESS_KEY=§", "SECRET_KEY_BASE=§", "--token2|§", "-var|password|§", "--env=HF_TOKEN=§", "--set|a=1,passwd=§",
		`{"user": "ada", "password":§`, "--args|-n 3 --password §", "-H|Authorization:§", "Server=db;Pwd=§", "https://example.org/?a=1&access_token=§",
	}
	inURL = []string{
		"postgres://§@db:5432/runs", "--from=https://§@example.org", "https://example.org/f?token=§&page=2", "https://example.org/f?v=1&sig=§",
	}
)

func arguments(row, value string) string {
	return strings.ReplaceAll(strings.ReplaceAll(row, "|", "\x00"), "§", value) + "\x00"
}

func shown(row string) string { return strings.NewReplacer("|", " ", "§", "***").Replace(row) }

func TestOddCommands(t *testing.T) {
	for command, want := range map[string]string{
		"":                                    "",
		"app|--password|":                     "app --password",
		"app|--use-token|--password|x|y|":     "app --use-token *** *** y",
		"app|db://ada:a/b?c#d@e f@host/runs|": "app db://***@host/runs",
		"app|-n|3|db://ada:cut by the kernel": "app -n 3",
		"a title of its own --token x":        "a title of its own --token ***",
	} {
		if got := recorded(t, 4096, strings.ReplaceAll(command, "|", "\x00"))[0]; got != want {
			t.Errorf("%q is recorded as %q, want %q", command, got, want)
		}
	}
}

// Whatever a secret holds and wherever the command is cut, the record is the start of the command with masks.
func TestRandomCommandsLoseTheirSecretsAndNothingElse(t *testing.T) {
	random := rand.New(rand.NewPCG(25, 1))
	pick := func(list []string) string { return list[random.IntN(len(list))] }
	text := func(letters string) string {
		value := make([]byte, 1+random.IntN(1<<random.IntN(13)))
		for i := range value {
			value[i] = letters[random.IntN(len(letters))]
		}
		return string(value)
	}
	const plain = "abcXYZ0189%-_.~"
	for _, size := range []int{1, 30, 100, 4096} {
		var commands, wants []string
		for range 300 {
			command, want := "./app\x00", "./app"
			for range random.IntN(12) {
				row, value := pick(ordinary), ""
				switch random.IntN(4) {
				case 0:
					row, value = pick(secret), text(plain+" \t\n\"'=:/@?#\xff")
				case 1:
					row, value = pick(inURL), pick([]string{"", "ada:"})+text(plain)
				}
				command, want = command+arguments(row, value), want+" "+shown(row)
			}
			commands, wants = append(commands, command), append(wants, want[:min(len(want), size-1)])
		}
		for i, got := range recorded(t, size, commands...) {
			if got != wants[i] {
				t.Fatalf("%.2000q\nis recorded as %q\n          want %q", commands[i], got, wants[i])
			}
		}
	}
}
