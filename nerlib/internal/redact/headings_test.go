package redact

import "testing"

func TestWhatAHeadingPromises(t *testing.T) {
	for want, names := range map[heading][]string{
		{tag: "Name"}:    {"name", "Patient Name", "lastName", "SURNAME", "patient", "seen_by", "name.first", "Name of patient", "next of kin"},
		{tag: "ID"}:      {"MRN", "patient_id", "Record No.", "nhs_number", "subject_id", "URN", "hosp_num", "PatID", "identifier.value"},
		{tag: "Date"}:    {"DOB", "visit_date", "Date of birth", "date of surgery", "fecha de ingreso"},
		{tag: "Phone"}:   {"phone", "Phone number"},
		{tag: "Email"}:   {"E-mail", "email_address"},
		{tag: "Address"}: {"address", "Zip Code", "address_line_1", "city"},
		{ordinary: true}: {"ward", "drug_name", "name of drug", "note_type", "birth year", "number of visits", "ICD code", "age",
			"weight_at_birth", "days_admitted", "study_name"},
		{}: {"id", "notes", "note_id", "patient_notes", "subject", "arrived_by", "", "2"},
	} {
		for _, name := range names {
			if got := readHeading(name); got != want {
				t.Errorf("%q promises %+v, want %+v", name, got, want)
			}
		}
	}
}

func TestAFormHasNoHeader(t *testing.T) {
	form := [][]string{{"Name", "Zeb Quill"}, {"MRN", "12345"}}
	if HeaderOf(form) != -1 || LabelBeside(form[1], 1) != "MRN" {
		t.Errorf("a form has the header %d", HeaderOf(form))
	}
	if got := HeaderOf([][]string{{"Ward report"}, nil, {"ID", "Name", "Acuity"}, {"1", "Zeb", "high"}}); got != 2 {
		t.Errorf("a table under a title has the header %d", got)
	}
}
