package ruleset

import "strings"

// checksums are the values of a rule's key "check". Each is given a match, in which it skips spaces and hyphens.
var checksums = map[string]func(match string) bool{"luhn": isLuhn, "iban": isIBAN}

var separators = strings.NewReplacer(" ", "", "-", "")

// isLuhn is the check of payment cards, from ISO/IEC 7812.
func isLuhn(match string) bool {
	digits, sum := separators.Replace(match), 0
	for i := range len(digits) {
		digit := int(digits[len(digits)-1-i] - '0')
		if digit > 9 {
			return false
		}
		digit *= 1 + i%2
		sum += digit/10 + digit%10
	}
	return sum%10 == 0
}

// isIBAN is the check of bank accounts, from ISO 13616.
func isIBAN(match string) bool {
	const prefix = 4 // the country and the check digits, which count last
	account, remainder := strings.ToUpper(separators.Replace(match)), 0
	if len(account) <= prefix {
		return false
	}
	for _, r := range account[prefix:] + account[:prefix] {
		switch {
		case '0' <= r && r <= '9':
			remainder = (10*remainder + int(r-'0')) % 97
		case 'A' <= r && r <= 'Z':
			remainder = (100*remainder + int(r-'A') + 10) % 97
		default:
			return false
		}
	}
	return remainder == 1
}
