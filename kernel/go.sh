#!/bin/sh
# GoNB finds this on its PATH in place of the go command. Outside the folder where
# it compiles cells, this is that command.
if [ . -ef "$GONB_TMP_DIR" ]; then
	case "$1 $2" in
	"mod init")
		# Start from tagloom's source, and the versions that tagloom was built with.
		exec cp "${0%/*}/../cell/go.mod" "${0%/*}/../cell/go.sum" .
		;;
	"get " | "get -t")
		# GoNB asks before every cell. With -mod=mod, the build fetches what is missing.
		exit 0
		;;
	"build "* | "test "*)
		# Most of a cell's time is linking, and much of that is for debuggers.
		verb=$1
		shift
		exec "$TAGLOOM_GO" "$verb" -mod=mod -buildvcs=false -ldflags='-s -w' "$@"
		;;
	esac
fi
exec "$TAGLOOM_GO" "$@"
