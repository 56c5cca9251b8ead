package sqlerr

type aborted struct{ err *Error }

// Abort unwinds to the nearest [Attempt], which returns err. It spares a
// recursive descent that stops at its first error a check after every call.
// It must not cross a package's API.
func Abort(err *Error) { panic(aborted{err}) }

// Attempt runs f, and returns the error with which f called [Abort], if it did.
// Any other panic goes on.
func Attempt(f func()) (err *Error) {
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case aborted:
			err = cause.err
		default:
			panic(cause)
		}
	}()
	f()
	return nil
}
