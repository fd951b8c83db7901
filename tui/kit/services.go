package kit

// Services are what the screens share. They do not change while the program runs.
type Services struct {
	// User is the name that answers are given under, until the user chooses another.
	User string
}
