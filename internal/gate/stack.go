package gate

import "github.com/rigger/rigger/internal/resource"

// Led returns the pass of a stack whose run has begun to apply. A stack has no objects: the whole has been judged by
// then, and each member meets the gate at its turn. So nothing may keep the record from saying what those have done.
func Led(run *resource.Run, wanted *resource.Resource) Pass {
	if !wanted.IsStack() || run.ResourceID != wanted.ID || run.AppliedAt == nil {
		return Pass{}
	}
	return Pass{resourceID: wanted.ID, spec: new(wanted.Spec), clock: true}
}
