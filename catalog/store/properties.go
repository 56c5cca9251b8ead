package store

import (
	"cmp"
	"regexp"

	"shoal/catalog/sqlerr"
)

// MaxProperties is the most properties that a catalog may have.
const MaxProperties = 1000

const secretWords = `(?:password|passwd|passphrase|pwd|secret|token|credentials?|key)`

var (
	secretProperty = regexp.MustCompile(`(?i)` + secretWords + `$`)
	urlPassword    = regexp.MustCompile(`(://[^:/@]*:).*@`)
	secretOption   = regexp.MustCompile(`(?i)(` + secretWords + `\s*=\s*)(?:'(?:\\.|[^'])*'|[^&;\s]*)`)
)

// Redacted returns c's properties as they may be shown: without the values of
// those named like a password, secret, token or key, or passwords inside a URL.
func (c Catalog) Redacted() map[string]string {
	const hidden = "***"
	shown := make(map[string]string, len(c.Properties))
	for name, value := range c.Properties {
		if secretProperty.MatchString(name) {
			value = hidden
		}
		value = secretOption.ReplaceAllString(value, "${1}"+hidden)
		shown[name] = urlPassword.ReplaceAllString(value, "${1}"+hidden+"@")
	}
	return shown
}

func setProperties(properties, set map[string]string) error {
	given := map[string]bool{}
	for name, value := range set {
		if err := cmp.Or(checkName("property", name), checkText("property "+name, value)); err != nil {
			return err
		}
		if name = fold(name); given[name] {
			return sqlerr.New(sqlerr.InvalidDefinition, "property %q is given twice", name)
		}
		given[name], properties[name] = true, value
	}
	if len(properties) > MaxProperties {
		return sqlerr.New(sqlerr.LimitExceeded, "a catalog may have at most %d properties", MaxProperties)
	}
	return nil
}
