package protocol

// Functions of the page script that put a stored secret into a field.
var (
	// BeginSecret checks that a field may take a secret, and focuses it. The secret is not known yet.
	BeginSecret = function[SecretField, Element]("beginSecret")
	// EnterSecret checks that field again, and inserts the text. The worker masks it from then on.
	EnterSecret = input[SecretText, Empty]("enterSecret")
	// ReadSecret says whether the field holds the text. It may be called many times.
	ReadSecret = function[Empty, Filled]("readSecret")
)

// SecretField is a field, and what a secret asks of it.
type SecretField struct {
	Locator
	// Password is false for a one-time code, which any input of one line may take.
	Password bool `json:"password"`
	// Origins are where the field may be, and where its form may lead.
	Origins []string `json:"origins"`
}

// SecretText is a password or a one-time code.
type SecretText struct {
	Text     string `json:"text"`
	Password bool   `json:"password"`
}
