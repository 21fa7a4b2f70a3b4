package resource

import "time"

// Restorable says how the objects of one type are made from a snapshot.
type Restorable struct {
	// Argument names the snapshot.
	Argument string
	// Origin is the attribute by which a snapshot tells what it was taken of. No other object ever has that value.
	Origin string
	// Late are the arguments that the provider sends only once the object is restored, and cannot read back.
	Late []string
}

// SnapshotOf returns the snapshot that an object's values say it is made from, or "".
func SnapshotOf(objectType string, values any) string {
	return textIn(values, VendorOfType(objectType).Restorable[objectType].Argument)
}

// OriginOf returns what the snapshots of an object know it by, or "" if it has none.
func OriginOf(objectType string, values any) string {
	return textIn(values, VendorOfType(objectType).Restorable[objectType].Origin)
}

// Backup is a snapshot of an object's data.
type Backup struct {
	Name string
	// FullName is the same in every region and account.
	FullName  string
	CreatedAt *time.Time
	// Automated is set if the cloud took it, and so deletes it in time.
	Automated bool
	// Ready is set if it can be restored now. Status is the cloud's own word.
	Ready   bool
	Status  string
	SizeGB  int
	Version string

	// Origin is that of the object which it was taken of, and Labelled whom its labels name.
	Origin   string
	Labelled Holder
}

// Backups are the snapshots of one resource.
type Backups struct {
	Items []Backup
	// Input is the one that takes a snapshot. It is empty if the blueprint has none.
	Input string
	// Restore asks for a resource like this one, and lacks only that input.
	Restore *Request
	// Replace is the address of the object that the input restores, if the module has just one.
	Replace string
}

// CodeUnrestorable means that a snapshot does not exist, or does not fit the inputs. Nothing was changed.
// Next step: choose one that rigger snapshots lists, or change the input that the error names.
const CodeUnrestorable = "snapshot_unusable"
