package codec

import (
	"bufio"
	"cmp"
	"encoding/xml"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/tagloom/tagloom/internal/message"
)

// A featureStructure is one thing in a CAS of UIMA: its text, which is called a Sofa, or an annotation of that.
type featureStructure struct {
	typeName string            // in full, with full stops
	features map[string]string // those that have a plain value, and "id" and "sofa"
	line     int
}

func isXMI(in *Source) bool { return in.isMarkup("omg.org/XMI", "uima/cas.ecore") }

// xml11 matches what XML 1.1 allows and Go's decoder refuses: its declaration, and control characters.
var xml11 = regexp.MustCompile(`^\s*<\?xml[^>]*>|&#(x0*(1[[:xdigit:]]|[1-8bBcCeEfF])|0*([1-8]|1[124-9]|2\d|3[01]));`)

// readXMI reads a CAS in XMI, as INCEpTION and DKPro write it.
func readXMI(in *Source) error {
	whole, err := in.all()
	if err != nil {
		return err
	}
	in.Text = bufio.NewReader(strings.NewReader(xml11.ReplaceAllString(whole, " ")))
	var all []featureStructure
	d, depth := in.newXML(), 0
	err = in.eachXML(d, d.Token, func(token xml.Token) error {
		switch t := token.(type) {
		case xml.StartElement:
			depth++
			if depth != 2 {
				break
			}
			// The namespace http:///webanno/custom.ecore stands for the package webanno.custom.
			pack := strings.ReplaceAll(strings.TrimSuffix(strings.TrimPrefix(t.Name.Space, "http:///"), ".ecore"), "/", ".")
			f := featureStructure{pack + "." + t.Name.Local, map[string]string{}, in.Line}
			for _, a := range t.Attr {
				if a.Name.Space == "" || a.Name.Local == "id" {
					f.features[a.Name.Local] = a.Value
				}
			}
			all = append(all, f)
		case xml.EndElement:
			depth--
		}
		return nil
	})
	if err != nil {
		return err
	}
	return in.offerCAS(all)
}

// cas reads a CAS in UIMA's JSON.
func (r *jsonReader) cas(rec record) error {
	listed, err := parse[[]map[string]scalar](r.in, "%featurestructures", rec["%featurestructures"])
	if err != nil {
		return err
	}
	all := make([]featureStructure, len(listed))
	for i, given := range listed {
		all[i] = featureStructure{string(given["%TYPE"]), map[string]string{"id": string(given["%ID"])}, r.in.Line}
		for name, value := range given {
			if !strings.HasPrefix(name, "%") {
				all[i].features[strings.TrimPrefix(name, "@")] = string(value)
			}
		}
	}
	return r.in.offerCAS(all)
}

// offerCAS sends the text of a CAS with its layers, tokens and sentences. Offsets count UTF-16 units.
func (in *Source) offerCAS(all []featureStructure) error {
	var sofa map[string]string
	for _, f := range all {
		if _, hasText := f.features["sofaString"]; hasText && (sofa == nil || f.features["sofaID"] == "_InitialView") {
			sofa = f.features
		}
	}
	if sofa == nil {
		return in.ErrorAt(0, "the CAS has no text: no Sofa has a sofaString")
	}
	v := Version{annotation: annotation{text: sofa["sofaString"], unit: cmp.Or(unitNamed(in.Options.Offsets), utf16Units)}}
	var tokens []givenToken
	var sentenceStarts []offset
	var types []string
	partsOfSpeech, byType := map[offset]string{}, map[string][]featureStructure{}
	for _, f := range all {
		extent, isSpan, err := f.extent(in)
		name := f.typeName[strings.LastIndex(f.typeName, ".")+1:]
		switch builtIn := strings.Contains(f.typeName, "dkpro.core."); {
		case err != nil:
			return err
		case !isSpan || internalType.MatchString(f.typeName):
		case f.features["sofa"] != sofa["id"] && f.features["sofa"] != "":
			in.note(f.line, "annotations of the CAS's other views left out")
		case name == "Token":
			tokens = append(tokens, givenToken{Start: offset(extent[0]), End: offset(extent[1])})
		case name == "Sentence":
			sentenceStarts = append(sentenceStarts, offset(extent[0]))
		case f.features["PosValue"] != "":
			partsOfSpeech[offset(extent[0])] = f.features["PosValue"]
		case f.features["Governor"] != "" || f.features["referenceType"] != "" || f.features["next"] != "":
			in.Count(message.Plain("relations and chains left out"), one(!builtIn), in.Where(f.line))
		default:
			if strings.Contains(f.typeName, ".api.ner.type.") { // NamedEntity, or a subtype such as Person
				f.typeName = "dkpro.core.NamedEntity"
				f.features["value"] = cmp.Or(f.features["value"], strings.TrimPrefix(name, "NamedEntity"))
			}
			if byType[f.typeName] == nil {
				types = append(types, f.typeName)
			}
			byType[f.typeName] = append(byType[f.typeName], f)
		}
	}
	for _, name := range types {
		v.layers = append(v.layers, in.layersOf(name, byType[name])...)
	}
	slices.SortFunc(tokens, func(a, b givenToken) int { return int(a.Start - b.Start) })
	slices.Sort(sentenceStarts)
	for i := 0; i < len(tokens) && (len(sentenceStarts) > 0 || v.tokens != nil); i++ {
		starts := v.tokens == nil
		for ; len(sentenceStarts) > 0 && sentenceStarts[0] <= tokens[i].Start; sentenceStarts = sentenceStarts[1:] {
			starts = true
		}
		if starts {
			v.tokens = append(v.tokens, nil)
		}
		tokens[i].POS = partsOfSpeech[tokens[i].Start]
		v.tokens[len(v.tokens)-1] = append(v.tokens[len(v.tokens)-1], tokens[i])
	}
	in.offerDocument(v)
	return nil
}

// internalType matches the types that UIMA and INCEpTION keep for themselves.
var internalType = regexp.MustCompile(`^uima\.(cas|tcas)\.|^de\.tudarmstadt\.ukp\.(clarin|inception)\.|` +
	`\.metadata\.type\.|^org\.dkpro\.core\.api\.(xml|pdf)`)

// extent returns an annotation's offsets. UIMA may leave out a begin of 0.
func (f featureStructure) extent(in *Source) (extent [2]int, isSpan bool, err error) {
	if f.features["end"] == "" {
		return extent, false, nil
	}
	for i, name := range []string{"begin", "end"} {
		if extent[i], err = strconv.Atoi(cmp.Or(f.features[name], "0")); err != nil {
			return extent, false, in.ErrorAt(f.line, "the %s of an annotation is %s, and should be a whole number", name, quote(f.features[name]))
		}
	}
	return extent, true, nil
}

// layersOf returns a layer for each feature that the annotations of one type have, or one whose label is the type if they have none.
func (in *Source) layersOf(typeName string, annotations []featureStructure) (layers []layer) {
	features := map[string]bool{}
	for _, f := range annotations {
		for name, value := range f.features {
			isText := strings.Trim(value, "0123456789 .-") != "" && value != "true" && value != "false"
			if name != "id" && (isText || labelFeature.MatchString(name)) && len(features) < mostColumns {
				features[name] = true
			}
		}
	}
	if len(features) == 0 {
		features[""] = true
	}
	for _, feature := range slices.Sorted(maps.Keys(features)) {
		l := layer{name: typeName[strings.LastIndex(typeName, ".")+1:], feature: feature, builtIn: strings.Contains(typeName, "dkpro.core.")}
		for _, f := range annotations {
			extent, _, _ := f.extent(in) // it was read once already
			e := standoff{fragments: [][2]int{extent}, label: f.features[feature], line: f.line}
			if feature == "" {
				e.label = l.name
			}
			l.entities = append(l.entities, e)
		}
		layers = append(layers, l)
	}
	return layers
}
