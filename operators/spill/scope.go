package spill

import "shoal/operators/memory"

// A Scope is the memory and the files of one operator.
type Scope struct {
	Account *memory.Account
	Space   *Space
}

// NewScope returns a scope within a task's account and space.
func NewScope(account *memory.Account, space *Space) Scope {
	return Scope{account.Part(), space.Part()}
}

// Close frees all that the operator holds, once no pipeline uses it. It may be called again.
func (s Scope) Close() {
	s.Account.Close() // first, since it waits for a holder that is still spilling
	s.Space.Close()
}
