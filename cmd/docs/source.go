package main

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"io/fs"
	"path"
	"regexp"
	"strings"
)

// source is what reflection cannot tell of the product's Go files.
type source struct {
	// files holds each file's text by its path.
	files map[string]string
	// comments holds the doc comments of types and fields, by PACKAGE.TYPE and PACKAGE.TYPE.FIELD.
	comments  map[string]string
	constants []constant
}

// constant is a declaration, with its doc comment and the remark at the end of its line.
type constant struct {
	file, name, value, doc, remark string
}

// notProduct matches the names of folders and files that hold tests, stand-ins and other modules.
var notProduct = regexp.MustCompile(`^(\..+|\w*test|testdata|sandbox|integrations|backstage-module|.*_test\.go)$`)

// readSource walks the whole checkout, so that a declaration can move to any package.
func readSource(checkout fs.FS) (*source, error) {
	s := &source{files: map[string]string{}, comments: map[string]string{}}
	return s, fs.WalkDir(checkout, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		skipped := notProduct.MatchString(entry.Name())
		if skipped && entry.IsDir() {
			return fs.SkipDir
		}
		if skipped || path.Ext(name) != ".go" {
			return nil
		}
		text, err := fs.ReadFile(checkout, name)
		if err != nil {
			return err
		}
		s.files[name] = string(text)
		return s.parse(name)
	})
}

func (s *source) parse(name string) error {
	file, err := parser.ParseFile(token.NewFileSet(), name, s.files[name], parser.ParseComments)
	if err != nil {
		return err
	}
	for _, declaration := range file.Decls {
		group, ok := declaration.(*ast.GenDecl)
		if !ok {
			continue
		}
		for _, spec := range group.Specs {
			switch spec := spec.(type) {
			case *ast.TypeSpec:
				s.addType(file.Name.Name+"."+spec.Name.Name, spec, group.Doc)
			case *ast.ValueSpec:
				s.addConstant(name, spec, group)
			}
		}
	}
	return nil
}

func (s *source) addType(name string, spec *ast.TypeSpec, doc *ast.CommentGroup) {
	structure, ok := spec.Type.(*ast.StructType)
	if !ok {
		return
	}
	s.comments[name] = oneLine(doc)
	for _, field := range structure.Fields.List {
		for _, fieldName := range field.Names {
			s.comments[name+"."+fieldName.Name] = oneLine(field.Doc)
		}
	}
}

func (s *source) addConstant(file string, spec *ast.ValueSpec, group *ast.GenDecl) {
	if group.Tok != token.CONST || len(spec.Values) != 1 {
		return
	}
	doc := spec.Doc
	if !group.Lparen.IsValid() {
		doc = group.Doc
	}
	s.constants = append(s.constants, constant{
		file: file, name: spec.Names[0].Name, value: types.ExprString(spec.Values[0]),
		doc: oneLine(doc), remark: oneLine(spec.Comment),
	})
}

func oneLine(comment *ast.CommentGroup) string {
	return strings.Join(strings.Fields(comment.Text()), " ")
}

// meaning turns the comment "Lease is how long..." into "How long...". It is empty unless the name comes first.
func meaning(name, comment string) string {
	rest, named := strings.CutPrefix(comment, name+" ")
	if !named {
		return ""
	}
	for _, verb := range []string{"is ", "are ", "means that "} {
		rest = strings.TrimPrefix(rest, verb)
	}
	return capitalised(rest)
}

func capitalised(text string) string {
	if text == "" {
		return ""
	}
	return strings.ToUpper(text[:1]) + text[1:]
}
