# Offers the words $1, or a :file, :folder or :command, that begin with $2.
_monagg_offer() {
	local how=(-W "$1") match
	case $1 in
	:file) how=(-f) ;;
	:folder) how=(-d) ;;
	:command) how=(-c) ;;
	:other) return ;;
	esac
	case $1 in :*) compopt -o filenames 2>/dev/null ;; esac
	while IFS= read -r match; do
		COMPREPLY+=("$match")
	done < <(compgen "${how[@]}" -- "$2")
}

_monagg() {
	local command=monagg commands flags operands value flag= word seen= ended= i
	local current=${2-}
	COMPREPLY=()
	_monagg_describe "$command" ''
	for ((i = 1; i < COMP_CWORD; i++)); do
		word=${COMP_WORDS[i]}
		if [[ $word == = ]]; then # bash splits --flag=value in three
			continue
		elif [[ $value ]]; then
			flag=
		elif [[ $word == -- ]]; then
			ended=1
		elif [[ $word == -?* && ! $ended ]]; then
			flag=$word
		elif [[ ! $seen && " $commands " == *" $word "* ]]; then
			command+=" $word" flag=
		else
			seen=1 flag=
		fi
		_monagg_describe "$command" "$flag"
		if [[ $seen && $operands == :command ]]; then
			_monagg_offer :file "$current"
			return
		fi
	done
	if [[ $value ]]; then
		_monagg_offer "$value" "$current"
	elif [[ $current == -* && ! $ended ]]; then
		_monagg_offer "$flags" "$current"
	else
		[[ $seen ]] || _monagg_offer "$commands" "$current"
		_monagg_offer "$operands" "$current"
	fi
}

complete -F _monagg monagg
