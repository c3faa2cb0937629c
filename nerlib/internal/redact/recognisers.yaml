# The recognisers that redaction always uses, beside the model. They are ordinary rules: copy any of them into
# a file of your own, change it, and give that to --rules. A token goes to the first rule that matches it, so a rule
# with "not" shields doses and lab values from the looser rules below it.
rules:
  # Addresses on the internet.
  - {tag: URL, ignore-case: true, pattern: '\b(?:https?|s?ftp|file)://[^\s<>"]*[^\s<>".,;:!?)\]}''’”]'}
  - {tag: Email, pattern: '\w[\w.%+''’-]*@\w[\w-]*(?:\.[\w-]+)*\.\pL[\w-]*\w'}
  - {not: Email, ignore-case: true, pattern: '\w*@(?:bedtime|night|home|rest|noon|baseline|discharge|admission)\b'}
  - {tag: Email, pattern: '\pL[\w.%+-]{2,}@\pL[\w-]+'}
  - {tag: Email, ignore-case: true, pattern: '\w[\w.+-]* ?[\[(]at[\])] ?[\w-]+(?:(?:\.| ?[\[(]dot[\])] ?)[\w-]+)+'}
  - {tag: URL, ignore-case: true, pattern: '\bwww\.[^\s<>"]*[^\s<>".,;:!?)\]}''’”]'}
  - tag: URL
    ignore-case: true
    pattern: '\b\w[\w-]+(?:\.[\w-]+)*\.(?:com|org|net|edu|gov|info|biz|io|eu|uk)\b(?:/[^\s<>"]*[^\s<>".,;:!?)\]}''’”])?'
  - {tag: Username, pattern: '\B@\pL\w{2,}'}
  - {tag: IP Address, pattern: '\b(?:(?:25[0-5]|2[0-4]\d|1?\d?\d)\.){3}(?:25[0-5]|2[0-4]\d|1?\d?\d)\b(?::\d{2,5}\b)?'}
  - {tag: IP Address, ignore-case: true, pattern: '\b[\da-f]{1,4}(?::[\da-f]{1,4}){7}\b'}
  - {tag: IP Address, ignore-case: true, pattern: '\b[\da-f]{3,4}(?::[\da-f]{1,4}){0,5}::[\da-f]{1,4}(?::[\da-f]{1,4}){0,5}\b'}

  # Cards and bank accounts, which have checksums.
  - {tag: Account, check: iban, ignore-case: true, pattern: '\b[a-z]{2}\d\d(?:[ -]?[a-z\d]{4}){2,7}(?:[ -]?[a-z\d]{1,3})?\b'}
  - {tag: Card, check: luhn, pattern: '\b(?:\d{4}[ -]\d{4}[ -]\d{4}[ -]\d{1,4}(?:[ -]\d{3})?|\d{4}[ -]\d{6}[ -]\d{4,5}|[2-6]\d{13,18})\b'}

  # A number after a word that says what it is.
  - tag: ID
    ignore-case: true
    pattern: "\\b(?:mrn|urn?|ssn|nhs|npi|dea|uhid|ids?|identifier|passport|accession|medicare|medicaid|(?:medical|patient|health) record|\
      social security|nhc|nass|nuss|nss|dni|nif|nie|cipa?|episodio|historia(?: cl[ií]nica)?|pasaporte|personnummer|cpr|bsn|\
      (?:fall|patienten|versicherten)-?(?:nummer|nr))\
      (?:\\s*(?:no\\b|nr\\b|n[º°]|number|num\\b|is\\b|was\\b|[#:=.(-])){0,4}\\s*\
      (?P<entity>(?:\\pL{1,4}-?)?(?:\\d{2,4}(?: \\d{2,8}\\b){1,4}|\\d(?:\\pL{0,3}[./-]?\\d){3,})(?:-?\\pL{1,2}\\b)?)"
  - tag: ID
    ignore-case: true
    pattern: "\\b(?:mr|record|chart|patient|pt|hosp|hospital|unit|case|account|acct|policy|member|claim|insurance|licen[cs]e|serial|\
      specimen|encounter|reference|ref|routing|sort code|badge|employee|customer|client)\
      (?:\\.?\\s*(?:no\\b|nr\\b|n[º°]|number|num\\b|#))+(?:\\s*(?:is\\b|was\\b|[:=.-])){0,3}\\s*\
      (?P<entity>(?:\\pL{1,4}-?)?(?:\\d{2,4}(?: \\d{2,8}\\b){1,4}|\\d(?:\\pL{0,3}[./-]?\\d){3,})(?:-?\\pL{1,2}\\b)?)"
  - tag: ID
    ignore-case: true
    pattern: "\\b(?:patient|pt|record|chart|case|account|acct|policy|member|claim|insurance|licen[cs]e|serial|sort code)\\s*[:=]?\\s*\
      (?P<entity>(?:\\pL{1,4}-?)?\\d(?:\\pL{0,3}-?\\d){4,}(?:-?\\pL{1,2}\\b)?)"
  - tag: Phone
    ignore-case: true
    pattern: "\\b(?:tel|telephone|phone|ph|fax|mobile|mob|cell|call|tel[eé]fono|telf?|tlf|tlfno|tfno|m[oó]vil|telefon|t[eé]l[eé]phone)\
      (?:\\s*(?:no\\b|nr\\b|number|is\\b|on\\b|at\\b|[#:=.])){0,4}\\s*(?P<entity>\\+?\\(?\\d(?:\\)?[ \\p{Pd}]?\\(?\\d){6,14})\\b"
  - {tag: Phone, ignore-case: true, pattern: '\b(?:(?:pager|beeper|bleep)\b[ .:#]*|ext[.:#] ?)(?P<entity>\d(?:-?\d){2,})\b'}
  - {tag: Date, ignore-case: true, pattern: '\b(?:dob|d\.o\.b|born|birth ?date|date of birth)\b[ .:#]*(?P<entity>\d{6}(?:\d\d)?)\b'}
  - {tag: Address, ignore-case: true, pattern: '\b(?:zip|zip code|postal code|postcode)\b[ .:#]*(?P<entity>\d{5}(?:-\d{4})?)\b'}
  - {tag: Address, pattern: '\b[A-PR-UWYZ][A-HK-Y]?\d[\dA-Z]? \d[ABD-HJLNP-UW-Z]{2}\b'} # a British postcode

  # National numbers with a shape of their own: the United States, Britain, Sweden and Denmark, Brazil, Spain, France; and a MAC address.
  - {tag: ID, pattern: '\b\d{3}\p{Pd}\d\d\p{Pd}\d{4}\b|\b\d{3} \d\d \d{4}\b|\b\d{3}\.\d\d\.\d{4}\b'}
  - {tag: ID, ignore-case: true, pattern: '\b[a-ceghj-pr-tw-z]{2} ?\d\d ?\d\d ?\d\d ?[a-d]\b'}
  - {tag: ID, pattern: '\b\d{6}(?:\d\d)?[\p{Pd}+]\d{4}\b|\b\d{3}\.\d{3}\.\d{3}-\d\d\b|\b\d\d?\.\d{3}\.\d{3}-?\pL\b'}
  - {tag: ID, pattern: '\b[12] \d\d \d\d \d[\dAB] \d{3} \d{3}(?: \d\d)?\b'}
  - {tag: ID, ignore-case: true, pattern: '\b[\da-f]{2}(?:[:-][\da-f]{2}){5}\b'}

  # Phone numbers: with a country code, North American, and French.
  - {tag: Phone, pattern: '(?:\(\+\d{1,3}\)|\B\+ ?\d)(?:\)?[ .\p{Pd}]?\(?\d){7,14}\b'}
  - {not: Phone, pattern: '\b\d{2,3}0(?: \d{2,3}0){2,}\b'} # a series of round numbers, or of hours
  - {tag: Phone, pattern: '(?:\b1[ .\p{Pd}])?(?:\(\d{3}\)[ \p{Pd}]?|\b\d{3}[./\p{Pd}]|\b[2-9]\d\d )\d{3}[ .\p{Pd}]\d{4}(?: ?(?i:x|ext\.? ?)\d{1,5})?\b'}
  - {tag: Phone, pattern: '\b0[1-9](?:[ .-]\d\d){4}\b'}

  # Doses, measurements and lab values stay.
  - not: ID
    ignore-case: true
    pattern: "\\b\\d+(?:[.,/x\\p{Pd}]\\d+)* ?(?:%|[mµμunkp]?(?:g|l|mol|eq|iu|u)\\b|(?:mcg|ui|units?|unidades|cc|dl|[cm]m\\d?|mmhg|k?cal|copies|copias|\
      cfu|ufc|cells?|c[eé]lulas|tabs?|tablets?|doses?|puffs?|drops?|times|steps|bpm|[km]?hz|usd|eur|euros?|dollars)\\b|\
      / ?(?:[mµμud]?l|mcl|mm\\d?|day|h)\\b)"
  - not: ID
    ignore-case: true
    pattern: "(?:[$€£]|\\b(?:platelets?|plt|wbc|rbc|count|load|rna|dna|titers?|titres?|hcg|plaquetas|leucocitos|hemat[ií]es)\
      (?:\\s*(?:of|was|is|were|de|[:=])){0,2})\\s*\\d+(?:[.,]\\d+)*\\b"
  - {not: ID, ignore-case: true, pattern: '\bapgars?(?: scores?)?:? \d+(?:/\d+)+\b|\b\d/\d of\b|\brs\d+\b'}

  # Dates with a day or a month. A year alone stays.
  - {tag: Date, pattern: '\b(?:1[89]|20)\d\d[./\p{Pd}](?:0?[1-9]|1[0-2])[./\p{Pd}](?:[12]\d|3[01]|0?[1-9])(?:[Tt]\d\d:\d\d(?::\d\d(?:\.\d+)?)?[Zz]?)?\b'}
  - tag: Date
    pattern: "\\b(?:[0-3]?\\d/[01]?\\d/|[01]?\\d/[0-3]?\\d/|[0-3]?\\d\\p{Pd}[01]?\\d\\p{Pd}|[01]?\\d\\p{Pd}[0-3]?\\d\\p{Pd}|\
      [0-3]?\\d\\.[01]?\\d\\.|[01]\\d\\.[0-3]\\d\\.)(?:1[89]|20)?\\d\\d\\b"
  - {tag: Date, pattern: '\b[0-3]?\d ?[./] ?[0-3]?\d ?[./] ?(?:1[89]|20)\d\d\b|\b(?:19|20)\d\d年[01]?\d月(?:[0-3]?\d日)?'}
  - {tag: Date, pattern: '\b(?:0?[1-9]|1[0-2])/(?:19|20)\d\d\b'}
  - {tag: Date, ignore-case: true, pattern: '\b(?:on|since|until|dated|admitted|discharged)\s+(?P<entity>[0-3]?\d/[0-3]?\d)\b'}
  - tag: Date
    ignore-case: true
    pattern: "\\b(?:[0-3]?\\d(?:st|nd|rd|th)?(?: ?\\p{Pd} ?| to | and ))?[0-3]?\\d(?:st|nd|rd|th|er|\\.)?(?: of | de |[ /\\p{Pd}])?\
      (?:jan(?:uary|uar|vier)?|feb(?:ruary|ruar|rero)?|mar(?:ch|zo|s)?|apr(?:il)?|may|mayo|mai|jun[ei]?|jul[yi]?|aug(?:ust)?|sept?(?:ember)?|\
      o[ck]t(?:ober)?|nov(?:ember)?|de[cz](?:ember)?|enero|abril|ju[nl]io|agosto|(?:septi|novi|dici)embre|octubre|märz|\
      février|avril|juin|juillet|août|(?:sept|nov|déc)embre|octobre)\
      (?:\\.?(?:, | del? |[ /\\p{Pd}])?(?:1[89]|20)\\d\\d|(?:[ /\\p{Pd}]| ?['’])?\\d\\d)\\b"
  - tag: Date
    ignore-case: true
    pattern: "\\b(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sept?(?:ember)?|oct(?:ober)?|nov(?:ember)?|\
      dec(?:ember)?)\\.?[ /\\p{Pd}](?:(?:[0-3]?\\d ?\\p{Pd} ?)?[0-3]?\\d(?:st|nd|rd|th)?,? ?)?(?:1[89]|20)\\d\\d\\b"
  - tag: Date
    ignore-case: true
    pattern: "\\b(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|(?-i:May|Dec)|june?|july?|aug(?:ust)?|sept?(?:ember)?|oct(?:ober)?|\
      nov(?:ember)?|december)\\.? (?:[0-3]?\\d\\p{Pd})?[0-3]?\\d(?:st|nd|rd|th)?\\b"
  - tag: Date
    ignore-case: true
    pattern: "\\b(?:[0-3]?\\d\\p{Pd})?[0-3]?\\d(?:st|nd|rd|th)?(?: of |[ \\p{Pd}])(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|(?-i:May|Dec)|\
      june?|july?|aug(?:ust)?|sept?(?:ember)?|oct(?:ober)?|nov(?:ember)?|december)\\b"

  # Looser shapes of phone numbers: with a leading zero, Spanish, and local. Decimals and round ranges are none of what follows.
  - {tag: Phone, pattern: '(?:\(0[1-9]\d{0,3}\)|\b0[1-9]\d{0,3})[ /\p{Pd}](?:\d{6,8}|\d{3,4}[ \p{Pd}]\d{3,4}|\d{2,3}[ \p{Pd}]\d\d[ \p{Pd}]\d\d)\b'}
  - {tag: Phone, pattern: '\b[6-9]\d\d[ \p{Pd}]\d{3}[ \p{Pd}]\d{3}\b|\b(?:[6-9]\d\d[ .\p{Pd}]\d\d|9\d[ .\p{Pd}]\d{3})[ .\p{Pd}]\d\d[ .\p{Pd}]\d\d\b'}
  - {not: ID, pattern: '\b\d{1,6}\.\d+(?:[Ee][+-]?\d+)?\b|\b\d+\.\d\d?\b|\b\d+0\p{Pd}\d+[05]0\b|\b(?:1[89]|20)\d\d(?:[/\p{Pd}](?:1[89]|20)?\d\d)+\b'}
  - {tag: Phone, pattern: '\b[2-9]\d\d\p{Pd}\d{4}\b'}

  # Any other long number or code is taken for a record number.
  - {tag: ID, pattern: '\b(?:[\pL\d]+-){0,4}\pL{0,6}\d{7,}(?:-?[\pL\d]+){0,4}'}
  - {tag: ID, pattern: '\b\pL{1,5}-?\d(?:-?\d){5,}\pL{0,2}\b|#\d{5,}\b|\b\d{2,}(?:-\d{2,}){1,3}-\d{3,}\b|\b\d{3,}(?:-\d{2,}){2,}\b'}
  - {tag: ID, ignore-case: true, pattern: '\b[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}\b'}
