package provider

import (
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/zclconf/go-cty/cty"
)

func TestAnAttributeIsReadInBothVersionsOfTheProtocol(t *testing.T) {
	text := message{attributeName: []byte("token"), attributeType: []byte(`"string"`)}.bytes()
	require.True(t, attributeOf(withNumber(text, 10, 1)).WriteOnly)
	require.True(t, attributeOf(withNumber(text, 11, 1)).WriteOnly)
	require.False(t, attributeOf(withField(text, 11, []byte("Version 5 says here why it is deprecated."))).WriteOnly)

	object := withNumber(message{objectAttributes: withNumber(text, attributeSensitive, 1)}.bytes(), objectMode, modeList)
	nested := attributeOf(message{attributeName: []byte("logins"), attributeObject6: object}.bytes())
	require.Equal(t, cty.List(cty.Object(map[string]cty.Type{"token": cty.String})), nested.Type)
	require.False(t, nested.WriteOnly)
	require.True(t, holdsSecret(nested))
}
