package bounded

import (
	"bytes"
	"fmt"
	"unicode/utf8"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

// Limits on text in Terraform's language.
const (
	maxFileWords = 400_000   // Limit: words and signs in one Terraform file.
	maxWords     = 1_000_000 // Limit: words and signs in all of a blueprint's.
	maxNesting   = 64        // Limit: depth of brackets in an expression.
	maxOperators = 1000      // Limit: operators in a row.
	maxDigits    = 1000      // Limit: digits in a number.
	// maxCopied bounds the bytes that the parser moves as it joins the lines of long texts, one by one.
	maxCopied = 4 << 30
	// maxRescanned bounds the bytes that the lexer searches in vain for the ends of comments.
	maxRescanned = 100 << 20
)

// Lexer is hclsyntax.LexConfig, LexExpression or LexTemplate.
type Lexer func(text []byte, name string, start hcl.Pos) (hclsyntax.Tokens, hcl.Diagnostics)

// Syntax counts what it takes to parse some texts that belong together. The zero value has counted none.
type Syntax struct{ words, copied, rescanned int }

// Check reports whether a text is safe to parse. Bad syntax is left to the parser.
func (s *Syntax) Check(text []byte, name string, lex Lexer) hcl.Diagnostics {
	start := hcl.Range{Filename: name, Start: hcl.InitialPos}
	words := countWords(text)
	s.words += words
	tail := text[bytes.LastIndex(text, []byte("*/"))+1:]
	s.rescanned += bytes.Count(tail, []byte("/*")) * len(tail) / 2
	switch {
	case words > maxFileWords:
		return pastLimit(start, "A file has at most %d words and signs.", maxFileWords)
	case s.words > maxWords:
		return pastLimit(start, "All files together have at most %d words and signs.", maxWords)
	case s.rescanned > maxRescanned:
		return pastLimit(start, "It has too many /* with no */ after them.")
	}
	tokens, _ := lex(text, name, hcl.InitialPos)
	if diags := s.checkLiterals(tokens); diags != nil {
		return diags
	}
	return checkNesting(tokens)
}

// countWords estimates the number of tokens from above, since each takes the lexer a hundred bytes.
func countWords(text []byte) (count int) {
	for line := range bytes.Lines(text) {
		if isPlainComment(line) {
			count++
			continue
		}
		inWord := false
		for _, char := range string(line) {
			letter := char == '_' || char >= '0' && char <= '9' || char >= 'a' && char <= 'z' || char >= 'A' && char <= 'Z'
			if char != ' ' && char != '\t' && (!letter || !inWord) {
				count++
			}
			inWord = letter
		}
	}
	return count
}

// isPlainComment reports whether a line is one token, even if it stands in a heredoc or a longer comment.
func isPlainComment(line []byte) bool {
	line = bytes.TrimSpace(line)
	marked := bytes.HasPrefix(line, []byte("#")) || bytes.HasPrefix(line, []byte("//"))
	return marked && utf8.Valid(line) && !bytes.ContainsAny(line, "\"$%*\\\r")
}

func (s *Syntax) checkLiterals(tokens hclsyntax.Tokens) hcl.Diagnostics {
	const pieceBytes = 16
	joined := 0
	for _, token := range tokens {
		switch token.Type {
		case hclsyntax.TokenQuotedLit, hclsyntax.TokenStringLit:
			s.copied += joined
			joined += len(token.Bytes) + pieceBytes
		case hclsyntax.TokenNumberLit:
			if len(token.Bytes) > maxDigits {
				return pastLimit(token.Range, "A number has at most %d digits.", maxDigits)
			}
		case hclsyntax.TokenOQuote, hclsyntax.TokenOHeredoc:
			joined = 0
		}
		if s.copied > maxCopied {
			return pastLimit(token.Range, "This text has too many lines, or too many $ and %% signs.")
		}
	}
	return nil
}

var closers = map[hclsyntax.TokenType]hclsyntax.TokenType{
	hclsyntax.TokenOBrace:          hclsyntax.TokenCBrace,
	hclsyntax.TokenOBrack:          hclsyntax.TokenCBrack,
	hclsyntax.TokenOParen:          hclsyntax.TokenCParen,
	hclsyntax.TokenTemplateInterp:  hclsyntax.TokenTemplateSeqEnd,
	hclsyntax.TokenTemplateControl: hclsyntax.TokenTemplateSeqEnd,
}

// checkNesting bounds the depth of the syntax tree. Besides brackets, each operator of a chain adds a level to it.
func checkNesting(tokens hclsyntax.Tokens) hcl.Diagnostics {
	type level struct {
		closer hclsyntax.TokenType
		// outer counts the operators of the chains that this level is part of.
		outer int
	}
	levels, operators := []level{{closer: hclsyntax.TokenNil}}, 0
	for _, token := range tokens {
		inner := levels[len(levels)-1]
		switch token.Type {
		case inner.closer:
			levels, operators = levels[:len(levels)-1], inner.outer
		case hclsyntax.TokenComma, hclsyntax.TokenEqual:
			operators = inner.outer
		case hclsyntax.TokenBang, hclsyntax.TokenQuestion, hclsyntax.TokenAnd, hclsyntax.TokenOr,
			hclsyntax.TokenPlus, hclsyntax.TokenMinus, hclsyntax.TokenStar, hclsyntax.TokenSlash, hclsyntax.TokenPercent,
			hclsyntax.TokenEqualOp, hclsyntax.TokenNotEqual, hclsyntax.TokenLessThan, hclsyntax.TokenLessThanEq,
			hclsyntax.TokenGreaterThan, hclsyntax.TokenGreaterThanEq, hclsyntax.TokenOBrack, hclsyntax.TokenTemplateControl:
			operators++
		}
		if closer, opens := closers[token.Type]; opens {
			levels = append(levels, level{closer, operators})
		}
		if len(levels)-1 > maxNesting {
			return pastLimit(token.Range, "Brackets are nested at most %d deep.", maxNesting)
		}
		if operators > maxOperators {
			return pastLimit(token.Range, "An expression has at most %d operators in a row.", maxOperators)
		}
	}
	return nil
}

func pastLimit(at hcl.Range, format string, args ...any) hcl.Diagnostics {
	detail := fmt.Sprintf(format, args...)
	return hcl.Diagnostics{{Severity: hcl.DiagError, Summary: "This is past a limit", Detail: detail, Subject: &at}}
}
