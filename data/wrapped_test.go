package data

import (
	"strings"
	"testing"
)

// In these, ~ is a line break that only wraps, and | one that ends a sentence.
func TestAWrappedLineEndsNoSentence(t *testing.T) {
	for _, marked := range []string{
		"She was seen in the ward on Monday morning by Dr. Odek~Quinsen, who sent her on to a bed in the old Lincoln~General Hospital.",
		"SHE WAS SEEN IN THE WARD ON MONDAY MORNING BY DR. ODEK~QUINSEN, WHO SENT HER ON TO A BED IN THE OLD LINCOLN~GENERAL HOSPITAL",
		"she was seen in the ward on monday morning by dr. odek~quinsen.|plan: home",
		"Seen today by Dr. Odek~Quinsen in the ward.",
		"He was seen by Dr.~Quinsen on Monday in the emergency department of the hospital.",
		"Name: Odek Quinsen of the third floor in the east wing|Ward: Lincoln|Seen by: Ilsa Varn",
		"Odek Quinsen|Ilsa Varn|Maria Lopez",
		"Medicines that she takes at home, as she lists them|- Warfarin each morning with food and a glass of tea|- Aspirin",
		"12\tLopez and the rest of the family of the patient|Maria\tclerk.",
		"Floods close the roads north of the Lincoln bridge|Council votes on a new hospital|Mayor Varn resigns after a year|More soon",
		"Dear Dr. Lorman,|91 yo man, history of heart failure.",
		"Dear Odek,|Thank you.||Ilsa",
	} {
		for _, lineEnd := range []string{"\n", "\r\n", "\r"} {
			var got []string
			for _, s := range Tokenize(strings.NewReplacer("~", lineEnd, "|", lineEnd).Replace(marked)).Sentences {
				got = append(got, strings.ReplaceAll(s.Text, lineEnd, "~"))
			}
			if want := strings.ReplaceAll(marked, "||", "|"); strings.Join(got, "|") != want {
				t.Errorf(" got %s\nwant %s", strings.Join(got, "|"), want)
			}
		}
	}
}
