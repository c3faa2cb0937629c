package redact

import (
	"testing"

	"github.com/tagloom/tagloom/data"
)

// recognisedIn returns a text with the tag of each built-in recogniser in place of its match.
func recognisedIn(text string) string {
	d := data.Tokenize(text)
	words, list := tokensOf(&d), recognisers().List()
	var edits []Edit
	for _, m := range recognisers().Match(&d) {
		if !list[m.Rule].Not {
			edits = append(edits, Edit{Start: words.spans[m.Start].Start, End: words.spans[m.End-1].End, Text: "[" + list[m.Rule].Tag + "]"})
		}
	}
	return Apply(text, edits)
}

func TestRecognisersFindEachKindWhole(t *testing.T) {
	for tag, examples := range map[string][]string{
		"Email": {"odek.quinsen@example.org", "bjørn.søby+x@mail.example.co.uk", "O'NEIL@EXAMPLE.ORG", "zeb@ward", "zeb [at] example [dot] org"},
		"URL":   {"https://example.org/a?b=c&d=e#f", "www.example.de/zeb", "example.com", "HTTP://EXAMPLE.ORG/~ZEB"},
		"Phone": {"(617) 555-0134", "617-555-0134", "617.555.0134", "1-617-555-0134 x12", "+1 617 555 0134", "+44 (0)20 7946 0958", "555-0134",
			"020 7946 0958", "07700 900123", "+34 612 345 678", "612 345 678", "91 234 56 78", "01 23 45 67 89", "030/1234567", "617‑555‑0134"},
		"IP Address": {"192.168.0.17", "2001:db8::8a2e:370:7334", "2001:0db8:85a3:0000:0000:8a2e:0370:7334"},
		"Card":       {"4111 1111 1111 1111", "4111-1111-1111-1111", "4111111111111111", "3782 822463 10005"},
		"Account":    {"DE89 3704 0044 0532 0130 00", "GB82WEST12345698765432", "es91 2100 0418 4502 0005 1332"},
		"ID": {"078-05-1120", "078 05 1120", "4471902", "12345678Z", "AB 12 34 56 C", "811228-9874", "A-1234567", "AB123456", "447-19-02",
			"00:1A:2B:3C:4D:5E", "123e4567-e89b-12d3-a456-426614174000", "４４７１９０２"},
		"Date": {"3/4/2020", "03/04/20", "25.12.2020", "12-25-2020", "2020-03-04", "2020-03-04T10:30:00Z", "2020/3/4", "03/2020", "3 March 2020",
			"3rd of March 2020", "March 3, 2020", "Mar. 3", "03-MAR-20", "March 2020", "3 de marzo de 2020", "3. März 2020",
			"14 Mar 56", "14Mar56", "14 Mar", "3rd Feb", "Dec 25", "Mar-2020", "14-16 March 2020", "March 14-16, 2020"},
		"Address":  {"LS6 2AB"},
		"Username": {"@zquill"},
	} {
		for _, example := range examples {
			if got, want := recognisedIn("See "+example+", or ("+example+")."), "See ["+tag+"], or (["+tag+"])."; got != want {
				t.Errorf("%s gives %s", example, got)
			}
		}
	}
}

func TestALabelMakesAShortNumberAnIdentifier(t *testing.T) {
	for text, want := range map[string]string{
		"MRN: 44719.": "MRN: [ID].", "mrn#A-4471 today": "mrn#[ID] today", "MRN\n44719": "MRN\n[ID]", "MRN44719": "[ID]",
		"Account no. 55-1234": "Account no. [ID]", "NHC: 369852.": "NHC: [ID].", "Tel: 22 33 44 55": "Tel: [Phone]",
		"pager 4412":         "pager [Phone]",
		"seen on 3/14 again": "seen on [Date] again", "Medical record number is 447190": "Medical record number is [ID]",
		"MRN 4471902 10 mg": "MRN [ID] 10 mg", "MRN 4471902 3/4/2020": "MRN [ID] [Date]", "NHS no 943 476 5919": "NHS no [ID]",
		"Hosp No: 448813": "Hosp No: [ID]", "UR: 448814": "UR: [ID]", "Patient: 448815": "Patient: [ID]", "DOB 030456": "DOB [Date]",
		"DE89 3704 0044 0532 0130 00 BIC": "[Account] BIC", "see 078-05-\n1120": "see [ID]", "DOB:01/02/1980": "DOB:[Date]",
	} {
		if got := recognisedIn(text); got != want {
			t.Errorf("%q gives %q", text, got)
		}
	}
}

func TestDosesLabValuesAndYearsStay(t *testing.T) {
	for _, text := range []string{
		"Metformin 500-1000 mg, insulin 10-10-12 units, penicillin 2400000 IU, 5/10/20 mg, on 1/2 tablet, 10 mg@bedtime.",
		"BP 120/80, pain 5/10, Na 140, K 4.5, INR 2.0-3.0, platelets 250000, WBC 11.2, viral load 1200000, RBC 4500000/µL, p = 0.0000012.",
		"Since 2019, in 2019-2020 and 2018/19, at 10:30, aged 71, a case in 2019, COVID-19, HbA1c 7.2%, ICD E11.9, T2N0M0, version 1.2.3.",
		"It cost $1234567, or 1,234,567.50, or 1234567.50. The range is 150-450, or 250-1000. He may 3 times a day. Hb 12.5/13.1/12.9.",
		"Glucose 110 145 1200, urine 800 750 900 mL, obs at 0600 0800 1000, knee ext 120 degrees, Apgars 8/9/10, on 2/3 of trials.",
		"HIV RNA 1250000, rs1801133, aspirin@bedtime, dec 25 mg.",
		"No card has 4111 1111 1111 1112.",
	} {
		if got := recognisedIn(text); got != text {
			t.Errorf("it gives %s", got)
		}
	}
}
