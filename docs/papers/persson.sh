#!/bin/sh
# Repeats Persson (2017) on the Stockholm-Umeå Corpus: Tables 1 and 2, and then its future work.
#
# usage: persson.sh SUC [FLAG...]
#
#   SUC   is the folder of SUC 3.0, as XML or as columns, or the file of SUCX 3.0
#
# FLAGs go to both experiments. The paper's two name lists are unpublished; give your own as
# --gazetteer person=FILE --gazetteer location=FILE. Reports go to the current folder.
set -eu
if [ $# -lt 1 ]; then
	sed -n '4,9s/^# \{0,1\}//p' "$0" >&2
	exit 2
fi

tagloom load suc "$1"
shift
tagloom derive suc-4 suc --to suc-4 --hierarchy suc
tagloom experiment domains domains suc-4 "$@"
tagloom report domains --out domains.html
tagloom experiment curve curve suc-4 "$@"
tagloom report curve --out curve.html
