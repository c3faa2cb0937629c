#!/bin/sh
# GoNB finds this on its PATH in place of the go command. Outside the folder where
# it compiles cells, this is that command.
[ . -ef "$GONB_TMP_DIR" ] || exec "$TAGLOOM_GO" "$@"
cell=${0%/*}/../cell

# Most of a cell's time is linking, and much of that is for debuggers: hence -s -w.
# Much of the rest is go build checking hundreds of packages that cannot have changed.
# So a plain cell goes straight to the compiler and the linker, with a list of those
# packages from an earlier cell. Whatever fails that way is left to go build.
plain() {
	[ $# = 3 ] && [ "$2" = -o ] && [ "$(echo ./*.go)" = ./main.go ] && [ ! -e go.work ] &&
		cmp -s go.mod "$cell/go.mod" && [ "$(uname)" = Linux ]
}
list_packages() {
	"$TAGLOOM_GO" list -buildvcs=false -deps -export \
		-f '{{if and .Export (or .Standard (not .Module.Main))}}packagefile {{.ImportPath}}={{.Export}}{{end}}' >>.packages
}
link_to() {
	"$TAGLOOM_GO" tool compile -p main -complete -importcfg .packages -pack -o .cell.a "$PWD/main.go" &&
		GOGC=off "$TAGLOOM_GO" tool link -s -w -importcfg .packages -o "$1" .cell.a
}

case "$1 $2" in
"mod init")
	# Start from tagloom's source, and the versions that tagloom was built with.
	exec cp "$cell/go.mod" "$cell/go.sum" .
	;;
"get " | "get -t")
	# GoNB asks before every cell. With -mod=mod, the build fetches what is missing.
	exit 0
	;;
"build "* | "test "*)
	if plain "$@" && { link_to "$3" || { list_packages && link_to "$3"; }; } >/dev/null 2>&1; then
		exit 0
	fi
	verb=$1
	shift
	exec "$TAGLOOM_GO" "$verb" -mod=mod -buildvcs=false -ldflags='-s -w' "$@"
	;;
esac
exec "$TAGLOOM_GO" "$@"
