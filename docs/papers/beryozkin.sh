#!/bin/sh
# Repeats Beryozkin et al. (2019) on its five licensed corpora: Tables 1 and 3 to 7.
# Table 2 is the diagonal of Table 7 and, with each extended tag merged, the upper bounds.
#
# usage: beryozkin.sh I2B2_2006 I2B2_2014 PHYSIONET CONLL ONTONOTES [FLAG...]
#
#   I2B2_2006   has deid_surrogate_train_all_version2.xml and deid_surrogate_test_all_groundtruth_version2.xml
#   I2B2_2014   has training-PHI-Gold-Set1, training-PHI-Gold-Set2 (the dev split) and testing-PHI-Gold-fixed
#   PHYSIONET   has id.text and id-phi.phrase
#   CONLL       has eng.train, eng.testa and eng.testb
#   ONTONOTES   has train, development and test, with the English *_conll files somewhere under each
#
# FLAGs go to both experiments, as in --seeds 3 or --runner slurm. The paper's word vectors are
# fetched unless VECTORS names others, or is "none". Reports go to the current folder.
set -eu
if [ $# -lt 5 ]; then
	sed -n '5,14s/^# \{0,1\}//p' "$0" >&2
	exit 2
fi

tagloom load i2b2-2006 "$1/deid_surrogate_train_all_version2.xml"
tagloom load i2b2-2006 "$1/deid_surrogate_test_all_groundtruth_version2.xml" --split test
tagloom load i2b2-2014 "$2/training-PHI-Gold-Set1"
tagloom load i2b2-2014 "$2/training-PHI-Gold-Set2" --split dev
tagloom load i2b2-2014 "$2/testing-PHI-Gold-fixed" --split test
tagloom load physionet "$3/id.text" --split test
tagloom load conll2003 "$4/eng.train"
tagloom load conll2003 "$4/eng.testa" --split dev
tagloom load conll2003 "$4/eng.testb" --split test
tagloom load ontonotes "$5/train" --format ontonotes
tagloom load ontonotes "$5/development" --format ontonotes --split dev
tagloom load ontonotes "$5/test" --format ontonotes --split test
shift 5

tags=Name,Date,Location,Hospital
tagloom stats i2b2-2006 i2b2-2014 physionet conll2003 ontonotes --hierarchy paper --tags $tags

# As in the paper, an example is a document, and the tables settle collisions at random.
set -- --hierarchy paper --context document --consolidate random "$@"
if [ "${VECTORS:=glove}" != none ]; then
	set -- --vectors "$VECTORS" "$@"
fi
tagloom experiment extension extension i2b2-2006 i2b2-2014 conll2003 ontonotes --tags $tags "$@"
tagloom experiment integration integration i2b2-2006 i2b2-2014 --on i2b2-2006,i2b2-2014,physionet "$@"
tagloom report extension --out extension.html
tagloom report integration --out integration.html
