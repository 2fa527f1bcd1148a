package client

import (
	"database/sql"
	"encoding/hex"
	"math/big"
)

// AsText gives a sink only text: bytes in hexadecimal after 0x, and a BIT as its number. A load reads both.
func AsText(sink Sink) Sink { return &textSink{Sink: sink} }

type textSink struct {
	Sink
	spellers map[int]func(raw []byte) []byte // by column
}

func (s *textSink) Begin(columns []*sql.ColumnType) error {
	s.spellers = map[int]func([]byte) []byte{}
	for i, c := range columns {
		switch c.DatabaseTypeName() {
		case "BINARY", "VARBINARY", "TINYBLOB", "BLOB", "MEDIUMBLOB", "LONGBLOB":
			s.spellers[i] = func(raw []byte) []byte { return hex.AppendEncode([]byte("0x"), raw) }
		case "BIT":
			s.spellers[i] = func(raw []byte) []byte { return new(big.Int).SetBytes(raw).Append(nil, 10) }
		}
	}
	return s.Sink.Begin(columns)
}

func (s *textSink) Row(values [][]byte) error {
	for i, spell := range s.spellers {
		if values[i] != nil {
			values[i] = spell(values[i])
		}
	}
	return s.Sink.Row(values)
}
