#!/bin/sh
# GoNB finds this on its PATH in place of the go command. Outside the folder where
# it compiles cells, this is that command.
[ . -ef "$GONB_TMP_DIR" ] || exec "$TAGLOOM_GO" "$@"
cell=${0%/*}/../cell

# Most of a cell's time is linking, and much of that is for debuggers: hence -s -w.
go_with_flags() {
	verb=$1
	shift
	exec "$TAGLOOM_GO" "$verb" -mod=mod -buildvcs=false -ldflags='-s -w' "$@"
}

# A plain cell is one file, in the module as tagloom made it, so no package of another module can have changed.
is_plain() {
	[ "$(uname)" = Linux ] && [ "$(echo ./*.go)" = ./main.go ] && [ ! -e go.work ] && cmp -s go.mod "$cell/go.mod"
}

# Records where go build has left the compiled packages of other modules.
record_packages() {
	"$TAGLOOM_GO" list -buildvcs=false -deps -export \
		-f '{{if and .Export (or .Standard (not .Module.Main))}}packagefile {{.ImportPath}}={{.Export}}{{end}}' >>.packages
}

# Builds from the recorded packages alone, which spares go build's check of hundreds of them: a fifth of a cell's time.
build_from_recorded() {
	"$TAGLOOM_GO" tool compile -p main -complete -importcfg .packages -pack -o .cell.a "$PWD/main.go" &&
		GOGC=off "$TAGLOOM_GO" tool link -s -w -importcfg .packages -o "$1" .cell.a
}

# GoNB ignores the stop button while it compiles. The kernel notices it, and creates this file.
unless_stopped() {
	[ ! -e "${TAGLOOM_KERNEL_DIR:-.}/stop" ] || exit 130
}

case "$1 $2" in
"mod init")
	# Start from tagloom's source, and the versions that tagloom was built with.
	cp "$cell/go.mod" "$cell/go.sum" .
	;;
"get " | "get -t")
	# GoNB asks before every cell. With -mod=mod, the build fetches what is missing.
	unless_stopped
	;;
"build -o")
	if [ $# != 3 ] || ! is_plain; then
		(go_with_flags "$@") || exit
	elif ! build_from_recorded "$3" >/dev/null 2>&1; then
		# The cell has a new import or a mistake. Only go build reports errors.
		(go_with_flags "$@") && record_packages || exit
	fi
	unless_stopped
	;;
"build "* | "test "*)
	go_with_flags "$@"
	;;
*)
	exec "$TAGLOOM_GO" "$@"
	;;
esac
