package redact

import (
	"slices"
	"strings"
	"sync"

	"github.com/tagloom/tagloom/internal/text"
)

// A heading is what a column's name says of its values.
type heading struct {
	tag      string // of the identifiers that it promises, if it does
	ordinary bool   // it promises categories or measurements
}

// headings remembers what each name says, since every row asks.
type headings struct {
	mu     sync.Mutex
	byName map[string]heading
}

func (h *headings) of(name string) heading {
	const most = 10_000 // keys of JSON may be data, and have no end
	h.mu.Lock()
	defer h.mu.Unlock()
	known, ok := h.byName[name]
	if !ok {
		if len(h.byName) == 0 || len(h.byName) >= most {
			h.byName = map[string]heading{}
		}
		known = readHeading(name)
		h.byName[strings.Clone(name)] = known
	}
	return known
}

// These are words of headings, in English and some in Spanish, German, French and Swedish.
var (
	// identifying gives the tag that a heading's last word promises.
	identifying = map[string]map[string]bool{
		nameLabel: text.Set(`name names surname forename firstname lastname fullname fname lname patientname nickname initials nm lastnm firstnm
			nombre nombres apellido apellidos vorname nachname nom prenom namn fornamn efternamn`),
		idLabel: text.Set(`mrn ssn nhs npi passport iban nhc nass dni nif nie cip personnummer accession licence license plate
			patientid username login urn ur mrno pid ptid patid identifier`),
		dateLabel: text.Set(`dob dod date dates birthdate birthday birth born death admitted discharged timestamp datetime admittime dischtime
			charttime chartdate fecha nacimiento datum geburtsdatum naissance`),
		"Email": text.Set(`email mail correo courriel`),
		"Phone": text.Set(`phone telephone tel mobile fax telefono movil telefon`),
		addressLabel: text.Set(`address addr street city town zip zipcode postcode postal direccion domicilio calle
		localidad adresse strasse plz ort`),
	}
	// roles are people. Such a word alone promises a name, and before "id" or "number" a record number.
	roles = text.Set(`patient pt pat person client customer member employee participant subject user doctor physician provider
		clinician attending consultant surgeon nurse gp author signer signature sender recipient owner contact kin caregiver carer
		guardian spouse paciente medico arzt`)
	// numbered are other things whose number identifies a person.
	numbered = text.Set(`record chart hosp hospital medical account policy insurance card case encounter admission
		hadm national security health tax`)
	numbers = text.Set(`id ids no nr num number code identifier`)
	// actions are what a person does, as in "seen by".
	actions   = text.Set(`seen signed written created entered reviewed referred ordered authored updated modified approved performed dictated`)
	nameParts = text.Set(`first last middle given family`)
	// wrappers add nothing to the word before them, as in "address line".
	wrappers = text.Set(`line value full`)
	// ordinary are the words of columns that hold categories or measurements.
	ordinary = text.Set(`ward unit units department dept service specialty speciality division clinic team bed type kind category class label
		labels group status state flag priority severity level grade stage sex gender age race ethnicity language lang diagnosis diagnoses dx
		icd condition disease problem procedure treatment drug drugs medication medications med meds dose dosage route frequency test lab
		result results value outcome disposition count total sum amount cost price quantity qty score rate weight height bmi temperature temp
		pressure bp pulse glucose platelets year month weekday duration days length size code topic product item brand colour color role shift
		arm allergy allergies study trial parameter measure salary income days hours format version split method
		source channel file column field variable tag tags sheet
		servicio sexo edad diagnostico tipo estado station abteilung geschlecht alter diagnose`)
)

// readHeading goes by the last word that says something, as English does: a "patient name" is a name, and a "name type" is a type.
func readHeading(name string) heading {
	words := slices.DeleteFunc(wordsOf(name), func(word string) bool { return !hasLetter(word) })
	if of := slices.IndexFunc(words, func(word string) bool { return word == "of" || word == "de" || word == "del" }); of > 0 {
		if h := readHeading(strings.Join(words[:of], " ")); h.tag != "" && (h.tag != nameLabel || !ordinary[words[len(words)-1]]) {
			return h
		}
		if numbers[words[of-1]] { // as in "number of visits"
			return heading{ordinary: true}
		}
	}
	if at := slices.Index(words, "at"); at > 0 && ordinary[words[at-1]] { // as in "weight at birth"
		return heading{ordinary: true}
	}
	if len(words) == 0 {
		return heading{}
	}
	last, before := words[len(words)-1], ""
	if len(words) > 1 {
		before = words[len(words)-2]
	}
	switch tag := tagOfWord(last); {
	case tag == nameLabel && ordinary[before], tag == dateLabel && before == "days": // a drug's name, or a stay's length
		return heading{ordinary: true}
	case tag == addressLabel && tagOfWord(before) == "Email":
		return heading{tag: "Email"}
	case tag != "":
		return heading{tag: tag}
	case nameParts[last] && (before == "" || tagOfWord(before) == nameLabel || roles[before]):
		return heading{tag: nameLabel}
	case wrappers[last] && tagOfWord(before) != "":
		return heading{tag: tagOfWord(before)}
	case numbers[last] && (roles[before] || numbered[before]):
		return heading{tag: idLabel}
	case numbers[last] && tagOfWord(before) != "": // a phone number, a zip code
		return heading{tag: tagOfWord(before)}
	case roles[last] && last != "subject" && last != "contact" && !ordinary[before], last == "by" && actions[before]:
		return heading{tag: nameLabel}
	}
	return heading{ordinary: ordinary[last]}
}

func tagOfWord(word string) string {
	for tag, words := range identifying {
		if words[word] {
			return tag
		}
	}
	return ""
}

// isHeading reports whether a cell reads as a column's heading, and not as a value.
func isHeading(cell string) bool {
	const mostWords = 6
	words, h := wordsOf(cell), readHeading(cell)
	isKnown := func(word string) bool { return commonWords()[word] == plainWord || numbers[word] }
	return hasLetter(cell) && len(words) <= mostWords && !strings.Contains(cell, "@") &&
		(h != heading{} || isLowerCase(cell) || slices.ContainsFunc(words, isKnown))
}
