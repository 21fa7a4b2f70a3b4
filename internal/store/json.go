package store

import (
	"context"
	"encoding/json"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/rigger/rigger/client/exact"
)

// useExactJSON has a connection read the numbers in a JSON column with all their digits.
func useExactJSON(_ context.Context, conn *pgx.Conn) error {
	text := &pgtype.JSONCodec{Marshal: json.Marshal, Unmarshal: exact.Unmarshal}
	binary := &pgtype.JSONBCodec{Marshal: marshalJSONB, Unmarshal: exact.Unmarshal}
	conn.TypeMap().RegisterType(&pgtype.Type{Name: "json", OID: pgtype.JSONOID, Codec: text})
	conn.TypeMap().RegisterType(&pgtype.Type{Name: "jsonb", OID: pgtype.JSONBOID, Codec: binary})
	return nil
}

// showNUL steps over an escaped backslash, after which u0000 is plain text.
var showNUL = strings.NewReplacer(`\\`, `\\`, `\u0000`, "␀")

// marshalJSONB writes a NUL as its symbol. PostgreSQL refuses the character, and a plan or an output may hold one.
func marshalJSONB(value any) ([]byte, error) {
	text, err := json.Marshal(value)
	return []byte(showNUL.Replace(string(text))), err
}
