# Usage: zsh -f tab.zsh SHELL SETUP LINE...
# Types each line and a tab into an interactive shell, and prints what the line became.
zmodload zsh/zpty
zpty shell "TERM=dumb HISTFILE=/dev/null $1"
zpty -w shell "$2"
for line in "${@:3}"; do
	# Ctrl-A goes back to the start, to turn the line into a command that saves itself.
	zpty -w shell "$line"$'\t\x01'"printf '%s|' >>typed "
	zpty -w shell "echo >>typed"
done
zpty -w shell exit
while zpty -r shell screen; do :; done
cat typed
