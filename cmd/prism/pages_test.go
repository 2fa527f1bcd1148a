package main

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/text"
)

const repository = "../.."

// A page is one file of the manual.
type page struct {
	path           string // from the repository's root
	anchors, links []string
	blocks         []block
}

// A block is a fenced block of code, or one paragraph of an indented one.
type block struct {
	language, text string
	line           int
}

func readManual(t *testing.T) (pages []*page) {
	t.Helper()
	entries, err := os.ReadDir(filepath.Join(repository, "docs"))
	require.NoError(t, err)
	pages = append(pages, readPage(t, "README.md"))
	for _, entry := range entries {
		if filepath.Ext(entry.Name()) == ".md" {
			pages = append(pages, readPage(t, "docs/"+entry.Name()))
		}
	}
	return pages
}

func readPage(t *testing.T, path string) *page {
	t.Helper()
	source, err := os.ReadFile(filepath.Join(repository, path))
	require.NoError(t, err)
	p := &page{path: path}
	add := func(language string, lines []text.Segment) {
		b := block{language: language, line: 1 + strings.Count(string(source[:lines[0].Start]), "\n")}
		for _, line := range lines {
			b.text += string(line.Value(source))
		}
		p.blocks = append(p.blocks, b)
	}
	document := goldmark.New(goldmark.WithExtensions(extension.Table)).Parser().Parse(text.NewReader(source))
	require.NoError(t, ast.Walk(document, func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		if !entering {
			return ast.WalkContinue, nil
		}
		switch n := node.(type) {
		case *ast.Heading:
			p.addAnchor(string(n.Lines().Value(source)))
		case *ast.Link:
			p.links = append(p.links, string(n.Destination))
		case *ast.Image:
			p.links = append(p.links, string(n.Destination))
		case *ast.FencedCodeBlock:
			add(string(n.Language(source)), n.Lines().Sliced(0, n.Lines().Len()))
		case *ast.CodeBlock:
			blank := func(line text.Segment) bool { return strings.TrimSpace(string(line.Value(source))) == "" }
			for lines := n.Lines().Sliced(0, n.Lines().Len()); len(lines) > 0; {
				end := slices.IndexFunc(lines, blank)
				if end < 0 {
					end = len(lines)
				}
				if end > 0 {
					add("", lines[:end])
				}
				lines = lines[min(end+1, len(lines)):]
			}
		}
		return ast.WalkContinue, nil
	}))
	return p
}

var punctuation = regexp.MustCompile(`[^\pL\pN _-]`)

// addAnchor names a heading as GitHub does.
func (p *page) addAnchor(heading string) {
	stem := strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(heading), ""), " ", "-")
	anchor := stem
	for n := 1; slices.Contains(p.anchors, anchor); n++ {
		anchor = stem + "-" + strconv.Itoa(n)
	}
	p.anchors = append(p.anchors, anchor)
}

func TestManualLinks(t *testing.T) {
	pages := readManual(t)
	for _, p := range pages {
		if p != pages[0] {
			assert.Contains(t, pages[0].links, p.path, "the README links every page")
		}
		for _, link := range p.links {
			if strings.Contains(link, "://") {
				continue
			}
			path, anchor, anchored := strings.Cut(link, "#")
			target := p.path
			if path != "" {
				target = filepath.Join(filepath.Dir(p.path), path)
			}
			_, err := os.Stat(filepath.Join(repository, target))
			if assert.NoError(t, err, "%s links %s", p.path, link) && anchored {
				assert.Contains(t, readPage(t, target).anchors, anchor, "%s links %s", p.path, link)
			}
		}
	}
}
