package data

import "github.com/tagloom/tagloom/internal/text"

// These lists are a part of [ByClusters], which stored models rely on. Another list needs another [Cutting].
var (
	// leadsOn holds the abbreviations that do not end a sentence: titles, and words that lead to a name or an example.
	leadsOn = text.Set(`dr drs mr mrs mx messrs prof lt sgt capt cpl cmdr supt insp vs cf viz esp incl
		dra dres sr sra srta sres dña excmo ilmo avda avd ctra pza pl urb edif dpto apdo profa gral hnos hno edf esc cra crta cdad pso ntra
		mme mmes mlle bd dott dottssa avv hrn fr frl dipl vgl bzw ggf bspw inkl evtl zzgl gem geb
		kungl dhr mevr bijv mgr inż ul np tzw hab doç yrd
		ул им проф акад тов гр св пер просп
		डॉ प्रो श्री د أ κα δρ`)

	// titles holds those that do the same when they have one capital. Otherwise they are words or units, such as Swedish "hon" and "ms".
	titles = text.Set(`Ms Mt Gen Col Adm Maj Gov Sen Rep Rev Hon Pres Dna Lic Ing Sto Sta Av AV Apto Carr Pr Ste Sig Hr Mw Ir`)

	// mayEnd holds those that end a sentence only before a word of opensSentence.
	mayEnd = text.Set(`al inc ltd co corp bros plc llc cie jr esq phd st ave rd blvd ft dept univ hosp assn inst natl intl
		pt str med dent rer nat phil jur ed eds calif fla ee uu обл др`)

	// beforeNumber holds those that end a sentence unless a number, a bracket or a sign follows.
	beforeNumber = text.Set(`no nos nr núm num nº fig figs tab eq eqs ref refs vol vols pp ch chap sec sect art para suppl ext apt
		tel tlf telf tfno tlfno fax approx ca aprox env est max min etc usw osv
		jan feb mar apr jun jul aug sep sept oct okt nov dec dez ene abr ago dic janv févr avr juil déc
		abs abb sid kap pág págs pag cap km kl стр рис табл тел`)

	// opensSentence holds words that often open a sentence, and are seldom a part of a name.
	opensSentence = text.Set(`The This That These Those There Then They Their He His She Her It Its We Our You Your
		However But And In On At If When While After Before What Why How Yet Thus
		Det Hun Jag Jeg Vi Men Nu Nå Så Het Hij Zij
		Er Sie Es Wir Ich Dann Danach Aber Doch Dort Elle Ils Elles Nous Он Она Они Это Мы`)

	// An ordinal is written with a period after a word of beforeOrdinal, or before one of afterOrdinal.
	beforeOrdinal = text.Set(`am im vom zum zur beim ins der die das den dem des ein eine einem einen einer eines
		sein seine seinem seinen seiner seines ihr ihre ihrem ihren ihrer ihres jede jedem jeden jeder jedes`)
	afterOrdinal = text.Set(`januar jänner februar märz april mai juni juli august september oktober november dezember
		january february june july october december jan feb mär apr jun jul aug sep sept okt oct nov dez dec
		jahrhundert jahrhunderts jh jahrestag geburtstag lebensjahr weltkrieg stock etage platz rang klasse auflage
		mal runde liga bundesliga spieltag minute tag woche monat quartal halbjahr semester kapitel dünya`)
)
