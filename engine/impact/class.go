package impact

import "slices"

// Class is how hard a hit was.
type Class string

// The classes. Unknown alerts as "inspect".
const (
	Safe    Class = "safe"
	Unknown Class = "unknown"
	Warning Class = "warning"
	Danger  Class = "danger"
)

// Graded lists the classes that a reference can carry, mildest first.
var Graded = []Class{Safe, Warning, Danger}

// Severity orders classes for alerts: safe, unknown, warning, danger.
func (c Class) Severity() int { return slices.Index([]Class{Safe, Unknown, Warning, Danger}, c) }
