package redact

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
)

// cardLayouts are the ways in which card numbers are grouped, longest first.
var cardLayouts = [][]int{{4, 4, 4, 4, 3}, {4, 4, 4, 4}, {4, 6, 5}, {4, 4, 4, 3}, {4, 6, 4}, {19}, {16}, {15}, {14}}

var cardSeparators = []string{" ", "-", "\u00a0", "\u2009", "\u202f", "+", "%20", "&nbsp;"}

// cardNumber matches a card number at start. One long number in ten passes the
// Luhn check, so layout, issuer and the words around it must fit as well. The
// page script judges those whose label is in another element.
func cardNumber(text string, start int) span {
	if text[start] < '2' || text[start] > '6' || isFraction(text, start) {
		return span{}
	}
	firstGroup := digitsEnd(text, start) - start
	for _, layout := range cardLayouts {
		if layout[0] != firstGroup {
			continue
		}
		digits, end := readGroups(text, start, layout)
		if digits != "" && hasIssuer(digits) && passesLuhn(digits) && isCalledCard(text[:start], text[end:]) {
			return span{start, end}
		}
	}
	return span{}
}

func readGroups(text string, i int, layout []int) (digits string, end int) {
	for n, size := range layout {
		if n > 0 {
			k := slices.IndexFunc(cardSeparators, func(s string) bool { return strings.HasPrefix(text[i:], s) })
			if k < 0 {
				return "", 0
			}
			i += len(cardSeparators[k])
		}
		if digitsEnd(text, i) != i+size {
			return "", 0
		}
		digits, i = digits+text[i:i+size], i+size
	}
	if wordEnd(text, i) != i { // the start of a hash or a longer id
		return "", 0
	}
	return digits, i
}

func digitsEnd(text string, i int) int {
	for i < len(text) && isDigit(text[i]) {
		i++
	}
	return i
}

func isFraction(text string, start int) bool {
	return start >= 2 && text[start-1] == '.' && isDigit(text[start-2])
}

func hasIssuer(digits string) bool {
	within := func(low, high string) bool { return low <= digits[:len(low)] && digits[:len(high)] <= high }
	switch len(digits) {
	case 14: // Diners Club
		return within("300", "305") || within("36", "36") || within("38", "39")
	case 15: // American Express
		return within("34", "34") || within("37", "37")
	case 16: // Mir, Mastercard, JCB, then Visa, Maestro, Discover, UnionPay and others
		return within("2200", "2204") || within("2221", "2720") || within("3528", "3589") || within("4", "6")
	}
	return within("62", "62") // UnionPay
}

func passesLuhn(digits string) bool {
	sum := 0
	for i := range len(digits) {
		d := int(digits[len(digits)-1-i] - '0')
		if i%2 == 1 {
			d = d*2%10 + d/5
		}
		sum += d
	}
	return sum%10 == 0
}

var (
	cardWords = strings.Fields("card cc pan visa mastercard amex discover unionpay jcb maestro diners credit debit karte carte tarjeta 卡 カード")
	// idWords name the other long numbers.
	idWords = strings.Fields("order invoice tracking transaction iban imei account reference loyalty member 订单 訂單 单号 單號 流水")
	expiry  = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^[ ,;|]+(\d{3,4} )?(?i:exp\S* )?(0[1-9]|1[0-2]) ?/ ?(20)?\d\d($|[^/\d])`)
	})
)

// isCalledCard goes by the nearest of the words before a number, or else by an expiry date after it.
func isCalledCard(before, after string) bool {
	before = before[max(0, len(before)-48):]
	before = before[strings.LastIndexByte(before, '\n')+1:]
	for _, word := range slices.Backward(strings.FieldsFunc(before, func(r rune) bool { return !unicode.IsLetter(r) })) {
		word = strings.ToLower(word)
		holds := func(part string) bool {
			return word == part || part != "cc" && part != "pan" && strings.Contains(word, part)
		}
		if slices.ContainsFunc(idWords, holds) {
			return false
		}
		if slices.ContainsFunc(cardWords, holds) {
			return true
		}
	}
	return expiry().MatchString(window(after, 0, 32))
}
