name: note
type: memo
