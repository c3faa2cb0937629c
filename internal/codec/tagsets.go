package codec

import (
	"slices"
	"strings"
)

// i2b2Classes and meddocanClasses give the fine types of each coarse class.
var (
	i2b2Classes = map[string]string{
		"NAME":       "PATIENT DOCTOR USERNAME",
		"LOCATION":   "ROOM DEPARTMENT HOSPITAL ORGANIZATION STREET CITY STATE COUNTRY ZIP LOCATION-OTHER",
		"CONTACT":    "PHONE FAX EMAIL URL IPADDR",
		"ID":         "SSN MEDICALRECORD HEALTHPLAN ACCOUNT LICENSE VEHICLE DEVICE BIOID IDNUM",
		"PROFESSION": "PROFESSION", "AGE": "AGE", "DATE": "DATE", "OTHER": "OTHER",
	}
	meddocanClasses = map[string]string{
		"NAME":     "NOMBRE_SUJETO_ASISTENCIA NOMBRE_PERSONAL_SANITARIO",
		"LOCATION": "CALLE CENTRO_SALUD HOSPITAL INSTITUCION PAIS TERRITORIO",
		"CONTACT":  "CORREO_ELECTRONICO NUMERO_FAX NUMERO_TELEFONO",
		"ID": "ID_ASEGURAMIENTO ID_CONTACTO_ASISTENCIAL ID_EMPLEO_PERSONAL_SANITARIO " +
			"ID_SUJETO_ASISTENCIA ID_TITULACION_PERSONAL_SANITARIO",
		"OTHER":      "FAMILIARES_SUJETO_ASISTENCIA OTROS_SUJETO_ASISTENCIA SEXO_SUJETO_ASISTENCIA",
		"PROFESSION": "PROFESION", "AGE": "EDAD_SUJETO_ASISTENCIA", "DATE": "FECHAS",
	}
	i2b2ClassOf, meddocanClassOf = byType(i2b2Classes), byType(meddocanClasses)
)

func byType(classes map[string]string) map[string]string {
	classOf := map[string]string{}
	for class, types := range classes {
		for fine := range strings.FieldsSeq(types) {
			classOf[fine] = class
		}
	}
	return classOf
}

// UsualTagSet returns the tag-set that all the files' formats suggest. Other
// corpora borrow some layouts, so there the labels must agree too.
func UsualTagSet(suggested, labels []string) string {
	if len(suggested) != 1 {
		return ""
	}
	all := func(has func(string) bool) bool {
		return !slices.ContainsFunc(labels, func(label string) bool { return !has(label) })
	}
	switch name := suggested[0]; name {
	case "conll2003", "uner":
		if all(func(l string) bool { return l == "PER" || l == "LOC" || l == "ORG" || l == "MISC" && name != "uner" }) {
			return name
		}
	case "i2b2-2014":
		if all(func(l string) bool { return i2b2ClassOf[l] != "" }) {
			return name
		}
		if all(func(l string) bool { return meddocanClassOf[l] != "" }) {
			return "meddocan"
		}
	default:
		return name
	}
	return ""
}
