package reference

import (
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// A constant of Go or TypeScript is listed under Limits if this line, with a group, ends its comment.
const directive = "//bsk:limit "

type limitGroup struct{ name, heading string }

// limitGroups are the groups that the directive may name, in their order.
var limitGroups = []limitGroup{
	{"quota", "Quotas"},
	{"page", "Pages"},
	{"wait", "Waits"},
	{"kept", "Records and buffers"},
}

type limit struct{ group, meaning, value string }

func (p *page) limits(src *source) error {
	var all []limit
	for _, f := range src.files {
		found, err := limitsIn(f.text)
		if err != nil {
			return fmt.Errorf("%s: %w", f.path, err)
		}
		all = append(all, found...)
	}
	p.section(
		"Limits",
		"None of these can be changed. A command that exceeds a quota is refused, with a reason and a hint. Ki is 1,024, and Mi is 1,048,576.",
	)
	for _, group := range limitGroups {
		p.table(group.heading, "Limit")
		for _, l := range all {
			if l.group == group.name {
				p.row(l.meaning, l.value)
			}
		}
	}
	return nil
}

var (
	declaration = regexp.MustCompile(`^(?:export )?(?:const )?(\w+) += ([^;]+);?$`)
	commentLine = regexp.MustCompile(`^(?://|/\*\*)(.*?)(?:\*/)?$`)
)

func limitsIn(text string) (found []limit, err error) {
	var comment, group string
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		if name, marked := strings.CutPrefix(line, directive); marked {
			group = name
			continue
		}
		if words := commentLine.FindStringSubmatch(line); words != nil {
			comment += words[1]
			continue
		}
		if group != "" {
			parts := declaration.FindStringSubmatch(line)
			known := slices.ContainsFunc(limitGroups, func(g limitGroup) bool { return g.name == group })
			if parts == nil || comment == "" || !known {
				return nil, fmt.Errorf("a limit needs a comment, a known group and a constant, not %q", line)
			}
			value, err := valueOf(parts[1], parts[2])
			if err != nil {
				return nil, fmt.Errorf("%s: %w", parts[1], err)
			}
			found = append(found, limit{group, sentence(comment, parts[1]), value})
		}
		comment, group = "", ""
	}
	return found, nil
}

// valueOf writes a constant for people, as in "8 Mi" or "30 s".
func valueOf(name, expression string) (string, error) {
	expr, err := parser.ParseExpr(expression)
	if err != nil {
		return "", err
	}
	n, err := evaluate(expr)
	switch {
	case strings.HasSuffix(name, "_MS"):
		return duration(time.Duration(n) * time.Millisecond), err
	case strings.Contains(expression, "time."):
		return duration(time.Duration(n)), err
	case n%(1<<20) == 0:
		return fmt.Sprint(n>>20, " Mi"), err
	case strings.Contains(expression, "<< 10"):
		return fmt.Sprint(n>>10, " Ki"), err
	}
	digits := strconv.FormatInt(n, 10)
	for i := len(digits) - 3; i > 0; i -= 3 {
		digits = digits[:i] + "," + digits[i:]
	}
	return digits, err
}

var units = []struct {
	constant, symbol string
	length           time.Duration
}{
	{"", "days", 24 * time.Hour},
	{"Hour", "h", time.Hour},
	{"Minute", "min", time.Minute},
	{"Second", "s", time.Second},
	{"Millisecond", "ms", time.Millisecond},
}

func duration(d time.Duration) string {
	for _, unit := range units {
		if d%unit.length == 0 {
			return fmt.Sprint(int64(d/unit.length), " ", unit.symbol)
		}
	}
	return d.String()
}

func evaluate(expr ast.Expr) (int64, error) {
	switch e := expr.(type) {
	case *ast.BasicLit:
		return strconv.ParseInt(e.Value, 0, 64)
	case *ast.SelectorExpr:
		for _, unit := range units {
			if unit.constant == e.Sel.Name {
				return int64(unit.length), nil
			}
		}
	case *ast.BinaryExpr:
		x, errX := evaluate(e.X)
		y, errY := evaluate(e.Y)
		switch {
		case errX != nil || errY != nil:
		case e.Op == token.MUL:
			return x * y, nil
		case e.Op == token.SHL:
			return x << y, nil
		}
	}
	return 0, errors.New("only numbers, units of time, * and << can be listed")
}
