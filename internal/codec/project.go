package codec

import (
	"fmt"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/tagloom/tagloom/internal/files"
	"github.com/tagloom/tagloom/internal/message"
)

// A layer is one feature of a type of spans in a document of INCEpTION, WebAnno or UIMA. A type without features is a layer too.
type layer struct {
	name, feature string
	builtIn       bool // it is DKPro Core's, as parts of speech are
	column        int  // in a TSV file, from 1
	entities      []standoff
}

func (l layer) String() string { return strings.TrimSuffix(l.name+"."+l.feature, ".") }

var (
	labelFeature = regexp.MustCompile(`(?i)^(value|label|type|tag|kind|category|class|entity_?type)$`)
	entityLayer  = regexp.MustCompile(`(?i)entit|^ner?$|^name|mention|^phi$`)
)

// chooseLayer gives every version its entities from one layer. A project's files have only the layers that their
// documents use, so the choice is made by name, for all of them at once.
func (r *Reader) chooseLayer(versions []Version) error {
	var all []layer
	var widest *Version
	counts := map[string]int{}
	for i := range versions {
		for _, l := range versions[i].layers {
			if _, seen := counts[l.String()]; !seen {
				all = append(all, l)
			}
			counts[l.String()] += len(l.entities)
		}
		if widest == nil || len(versions[i].layers) > len(widest.layers) {
			widest = &versions[i]
		}
	}
	if all == nil && r.Options.Layer == "" {
		return nil
	} else if all == nil {
		return message.Errorf("%s is %s, but these files have no layers of spans", message.Layer, quote(r.Options.Layer))
	}
	chosen, settled := r.likeliestLayers(all, widest.layers, counts)
	if !settled {
		var names []string
		for _, l := range all[:min(len(all), 20)] {
			names = append(names, fmt.Sprintf("%s has %d", quote(l.String()), counts[l.String()]))
		}
		return widest.in.ErrorAt(0, "it is not clear which layer holds the entities: %s", strings.Join(names, ", ")).
			Advise("name one with %s", message.Layer)
	}
	isChosen := func(l layer) bool {
		return slices.ContainsFunc(chosen, func(c layer) bool { return c.String() == l.String() })
	}
	for i := range versions {
		v, counted := &versions[i], map[string]bool{}
		for _, l := range chosen {
			counted[l.name] = true
		}
		for _, l := range v.layers {
			if isChosen(l) {
				v.entities = append(v.entities, l.entities...)
			} else if !counted[l.name] && (!l.builtIn || l.name == "NamedEntity") {
				counted[l.name] = true
				what := message.Textf("spans of the layer %s left out (%s chooses the layer)", quote(l.name), message.Layer)
				r.Count(what, len(l.entities), v.in.Name)
			}
		}
	}
	return nil
}

// likeliestLayers returns the layers to read: the one that the options name, else NamedEntity, else the project's own.
func (r *Reader) likeliestLayers(all, columns []layer, counts map[string]int) (chosen []layer, settled bool) {
	where := func(from []layer, keep func(layer) bool) []layer {
		return slices.DeleteFunc(slices.Clone(from), func(l layer) bool { return !keep(l) })
	}
	own := where(all, func(l layer) bool { return !l.builtIn })
	switch wanted := r.Options.Layer; {
	case wanted != "":
		own = where(all, func(l layer) bool { return strings.EqualFold(l.name, wanted) || strings.EqualFold(l.String(), wanted) })
		if len(own) == 0 {
			return nil, false
		}
	case r.Options.TagColumn > 0:
		chosen = where(columns, func(l layer) bool { return l.column == r.Options.TagColumn })
		return chosen, len(chosen) > 0
	case counts["NamedEntity.value"] > 0:
		return where(all, func(l layer) bool { return l.String() == "NamedEntity.value" }), true
	}
	// A layer that has features somewhere is listed without any in a document that sets none.
	featured := where(own, func(l layer) bool { return l.feature != "" })
	if len(featured) == 0 && len(where(own, func(l layer) bool { return entityLayer.MatchString(l.name) })) != 1 {
		return own, true // each layer is a type of entity
	}
	for _, keep := range []func(layer) bool{
		func(l layer) bool { return counts[l.String()] > 0 },
		func(l layer) bool { return entityLayer.MatchString(l.name) },
		func(l layer) bool { return l.feature != "" },
		func(l layer) bool { return labelFeature.MatchString(l.feature) },
	} {
		if narrower := where(own, keep); len(narrower) > 0 {
			own = narrower
		}
	}
	return own, len(own) == 1
}

// projectFile matches annotation/DOCUMENT/ANNOTATOR.tsv and curation/DOCUMENT/CURATION_USER.tsv, which may be in a .zip of their own.
var projectFile = regexp.MustCompile(`(?:^|/)(annotation|curation)/([^/]+)/(?:[^/]+\.zip/)?[^/]+$`)

// offerDocument sends what a file of a project holds. In a project's export, its path says whose version of which document that is.
func (in *Source) offerDocument(v Version) {
	f := in.file
	in.Line = 0
	v.id, v.domain, v.key, v.names, v.complete = f.ID(), domainOf(f.Stem()), f.Name, []string{f.Stem()}, true
	if m := projectFile.FindStringSubmatch(filepath.ToSlash(f.Name)); m != nil && (path.Ext(m[2]) != "" || m[1] == "curation" || f.InProject) {
		v.key, v.id = m[2], strings.TrimSuffix(m[2], path.Ext(m[2]))
		v.domain = domainOf(v.id)
		if m[1] == "curation" || f.Stem() == "CURATION_USER" {
			v.rank = curated
		} else if f.Stem() == "INITIAL_CAS" {
			v.rank = untouched
		}
	}
	in.offer(v)
}

var projectMark = regexp.MustCompile(`^(.*/|)(exportedproject[^/]*\.json|(annotation|curation)_ser/.*)$`)

// OnlyAnnotations leaves out all that a project's export holds beside its annotations: the sources, the logs and Java's own files.
// It opens the archive that an annotator's XMI comes in.
func (r *Reader) OnlyAnnotations(list []*files.File) (kept []*files.File, err error) {
	roots := map[string]bool{} // whether each has annotations
	for _, f := range list {
		if m := projectMark.FindStringSubmatch(filepath.ToSlash(f.Name)); m != nil && f.Found {
			roots[m[1]] = false
		}
	}
	for _, f := range list {
		name := filepath.ToSlash(f.Name)
		root, isAnnotation := "", projectFile.MatchString(name)
		for each := range roots {
			if strings.HasPrefix(name, each) && f.Found {
				root, f.InProject = each, true
			}
		}
		switch {
		case f.InProject && !isAnnotation:
			r.Count(message.Plain("files of the project left out because they are not its annotations"), 1, f.Name)
			continue
		case isAnnotation && f.Ext() == ".zip":
			members, err := files.UnzipMember(f, func(bytes int) error { return r.charge(f, bytes) })
			if err != nil {
				return nil, err
			}
			for _, member := range members {
				member.InProject = f.InProject
			}
			kept = append(kept, members...)
		default:
			kept = append(kept, f)
		}
		if f.InProject {
			roots[root] = true
		}
	}
	for root, annotated := range roots {
		if !annotated {
			return nil, fmt.Errorf("%s: the project has its annotations only in Java's serialized form; "+
				"export it again with a secondary format, such as UIMA CAS XMI or WebAnno TSV 3", path.Clean(root))
		}
	}
	return kept, nil
}
