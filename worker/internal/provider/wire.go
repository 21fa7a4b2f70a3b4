package provider

import (
	"cmp"
	"iter"
	"strings"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/rigger/rigger/internal/cloud"
)

// message has the length-delimited fields of a message that is to be encoded.
type message map[field][]byte

func (m message) bytes() (encoded []byte) {
	for number, content := range m {
		if len(content) > 0 {
			encoded = protowire.AppendTag(encoded, number, protowire.BytesType)
			encoded = protowire.AppendBytes(encoded, content)
		}
	}
	return encoded
}

// withNumber adds an integer or a flag to a message.
func withNumber(encoded []byte, number field, value uint64) []byte {
	return protowire.AppendVarint(protowire.AppendTag(encoded, number, protowire.VarintType), value)
}

// withField replaces one field of a message.
func withField(encoded []byte, wanted field, content []byte) []byte {
	replaced := message{wanted: content}.bytes()
	for number, whole := range split(encoded) {
		if number != wanted {
			replaced = append(replaced, whole...)
		}
	}
	return replaced
}

// split yields each field of a message with its tag, as far as the message is well formed.
func split(encoded []byte) iter.Seq2[field, []byte] {
	return func(yield func(field, []byte) bool) {
		for len(encoded) > 0 {
			number, _, size := protowire.ConsumeField(encoded)
			if size < 0 || !yield(number, encoded[:size]) {
				return
			}
			encoded = encoded[size:]
		}
	}
}

// payload returns the content of a field that split yielded, if it is length-delimited.
func payload(whole []byte) []byte {
	_, kind, size := protowire.ConsumeTag(whole)
	if kind != protowire.BytesType {
		return nil
	}
	content, _ := protowire.ConsumeBytes(whole[size:])
	return content
}

// each yields the content of a repeated field.
func each(encoded []byte, wanted field) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		for number, whole := range split(encoded) {
			if number == wanted && !yield(payload(whole)) {
				return
			}
		}
	}
}

// fieldOf returns the content of a length-delimited field, or nothing.
func fieldOf(encoded []byte, wanted field) []byte {
	for content := range each(encoded, wanted) {
		return content
	}
	return nil
}

func textOf(encoded []byte, wanted field) string { return string(fieldOf(encoded, wanted)) }

// numberOf returns an integer or a flag, or 0.
func numberOf(encoded []byte, wanted field) uint64 {
	for number, whole := range split(encoded) {
		_, kind, size := protowire.ConsumeTag(whole)
		if number == wanted && kind == protowire.VarintType {
			value, _ := protowire.ConsumeVarint(whole[size:])
			return value
		}
	}
	return 0
}

// complaintsIn reads those of a reply's diagnostics that are errors.
func complaintsIn(reply []byte, diagnostics field) (complaints []cloud.Complaint) {
	for diagnostic := range each(reply, diagnostics) {
		if numberOf(diagnostic, diagnosticSeverity) != severityError {
			continue
		}
		text := textOf(diagnostic, diagnosticSummary) + ": " + textOf(diagnostic, diagnosticDetail)
		complaint := cloud.Complaint{Text: strings.TrimSuffix(text, ": ")}
		for _, step := range split(fieldOf(diagnostic, diagnosticPath)) {
			complaint.Attribute = cmp.Or(textOf(payload(step), stepAttribute), complaint.Attribute)
		}
		complaints = append(complaints, complaint)
	}
	return complaints
}

func errorsIn(reply []byte, diagnostics field) (texts []string) {
	for _, complaint := range complaintsIn(reply, diagnostics) {
		texts = append(texts, complaint.Text)
	}
	return texts
}

// refusal encodes an error as a reply's diagnostics, so that Terraform reports it at the block that it is about.
func refusal(diagnostics field, cause error) []byte {
	diagnostic := message{diagnosticSummary: []byte(cause.Error())}.bytes()
	return message{diagnostics: withNumber(diagnostic, diagnosticSeverity, severityError)}.bytes()
}
