package live

import (
	"embed"
	"regexp"
	"strings"
)

//go:embed *.js *.css
var files embed.FS

// A Module is the script of a widget.
type Module string

// The modules.
const (
	Annotator       Module = "annotator"
	HierarchyEditor Module = "editor"
)

// Script returns the module as anywidget loads it.
func (m Module) Script() string { return bundle(string(m)+".js") + "export default widget;\n" }

// Standalone returns the script of a page that has nothing but the widget.
func (m Module) Standalone() string {
	return bundle(string(m)+".js", "web.js") + "fillPage(widget);\n"
}

// Style returns the module's style sheet.
func (m Module) Style() string {
	if m == HierarchyEditor { // which draws inside a picture, in that picture's style
		return ""
	}
	return read(string(m) + ".css")
}

var (
	imports = regexp.MustCompile(`(?m)^import \{[^}]*\} from "\./([^"]+)";\n`)
	// A notebook stores a copy of the script with each picture, so it is left without its JSDoc comments and indentation.
	needless = regexp.MustCompile(`(?m)^ */\*\*(.*\*/|(\n +\* .*)+\n +\*/)\n|^export |^ +`)
)

func read(name string) string {
	text, _ := files.ReadFile(name) // it is embedded
	return string(text)
}

// bundle joins some modules and all that they import into one script, since a notebook's output has no address to import from.
// So the modules of one bundle share their top-level names.
func bundle(names ...string) string {
	var script strings.Builder
	added := map[string]bool{}
	var add func(name string)
	add = func(name string) {
		if added[name] {
			return
		}
		added[name] = true
		source := read(name)
		for _, imported := range imports.FindAllStringSubmatch(source, -1) {
			add(imported[1])
		}
		script.WriteString(needless.ReplaceAllString(imports.ReplaceAllString(source, ""), ""))
	}
	for _, name := range names {
		add(name)
	}
	return script.String()
}
