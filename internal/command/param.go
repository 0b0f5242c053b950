package command

import (
	"cmp"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"bsk/client"
)

// Param is one field of a command's parameters, described by these struct tags:
//
//	json      its name on the wire; "-" keeps it in the caller's process
//	flag      its flag, if not the JSON name with dashes; "-" for none
//	short     a one-letter flag
//	alias     a second flag
//	arg       its placeholder, which makes it positional
//	help      its help; a flag without help is not offered
//	hidden    a flag that is accepted but not shown
//	default   what an unset field means
//	required  it must be given
//	either    it or another field with this tag must be given
//	enum      the values allowed
//	span      a client.Millis that may run to days, and must have a unit
//	min, max  bounds of a number, or of the length of a text or a list
//
// A client.Target without a flag tag is given as a positional, as --ref or as --selector.
type Param struct {
	reflect.StructField
	value reflect.Value
}

// Params returns the fields of the struct that params points to.
func Params(params any) []Param {
	root := reflect.ValueOf(params).Elem()
	var all []Param
	for _, field := range reflect.VisibleFields(root.Type()) {
		if !field.Anonymous && field.IsExported() {
			all = append(all, Param{field, root.FieldByIndex(field.Index)})
		}
	}
	return all
}

// JSONName is the field's name on the wire.
func (p Param) JSONName() string {
	name, _, _ := strings.Cut(p.Tag.Get("json"), ",")
	return name
}

// Flag is the name of the field's own flag, or empty if it has none.
func (p Param) Flag() string {
	flag := p.Tag.Get("flag")
	if flag == "-" || p.Arg() != "" || p.IsTarget() || p.Tag.Get("help") == "" {
		return ""
	}
	return cmp.Or(flag, strings.ReplaceAll(p.JSONName(), "_", "-"))
}

// Arg is the placeholder of a positional field.
func (p Param) Arg() string { return p.Tag.Get("arg") }

// IsTarget reports whether --ref and --selector set this field.
func (p Param) IsTarget() bool {
	return p.StructField.Type == reflect.TypeFor[client.Target]() && p.Tag.Get("flag") == ""
}

// IsSwitch reports whether the flag takes no value.
func (p Param) IsSwitch() bool { return p.value.Kind() == reflect.Bool }

// IsNumber reports whether the field holds a number or a duration.
func (p Param) IsNumber() bool { return p.Type() == "N" || p.Type() == "DURATION" }

// IsList reports whether the field takes several values.
func (p Param) IsList() bool { return p.value.Kind() == reflect.Slice }

// Required reports whether the field must be given.
func (p Param) Required() bool { return p.Tag.Get("required") != "" }

// IsSet reports whether the field has a value.
func (p Param) IsSet() bool { return !p.value.IsZero() && (!p.IsList() || p.value.Len() > 0) }

func (p Param) label() string {
	if flag := p.Flag(); flag != "" {
		return "--" + flag
	}
	return cmp.Or(p.Arg(), p.JSONName())
}

// Type is the placeholder of the flag's value in help. With Set and String, it makes a pflag.Value.
func (p Param) Type() string {
	if enum := p.Tag.Get("enum"); enum != "" {
		return strings.ReplaceAll(enum, ",", "|")
	}
	switch p.value.Interface().(type) {
	case bool:
		return "bool" // pflag shows no placeholder for this one
	case *bool:
		return "true|false"
	case client.Millis, time.Duration, *time.Duration:
		return "DURATION"
	case client.Target:
		return "TARGET"
	case client.Modifiers:
		return "LIST"
	case int, *int, float64, *float64, client.TabID:
		return "N"
	default:
		return "TEXT"
	}
}

func (p Param) String() string { return p.Tag.Get("default") }

// Set parses text into the field. A list grows by one.
func (p Param) Set(text string) error {
	v := p.value
	if v.Kind() == reflect.Pointer {
		v.Set(reflect.New(v.Type().Elem()))
		v = v.Elem()
	}
	if err := p.parse(v, text); err != nil {
		return err
	}
	return p.check()
}

func (p Param) parse(v reflect.Value, text string) error {
	var err error
	switch field := v.Addr().Interface().(type) {
	case *client.Millis:
		var d time.Duration
		if p.Tag.Get("span") != "" {
			d, err = parseDuration(text, 0, "s", "m", "h", "d")
		} else {
			d, err = parseDuration(text, time.Millisecond, "ms", "s", "m")
		}
		*field = client.Millis(d.Milliseconds())
		if err == nil && d == 0 && p.Tag.Get("min") != "0" {
			err = fmt.Errorf("must be more than 0")
		}
	case *time.Duration:
		*field, err = parseDuration(text, time.Second, "ms", "s", "m", "h", "d")
	case *client.Modifiers:
		*field = append(*field, strings.Split(text, ",")...)
	case *[]string:
		*field = append(*field, text)
	case *bool:
		if *field, err = strconv.ParseBool(text); err != nil {
			err = fmt.Errorf("must be true or false")
		}
	case *float64:
		if *field, err = strconv.ParseFloat(text, 64); err != nil || math.IsNaN(*field) || math.IsInf(*field, 0) {
			err = fmt.Errorf("must be a number")
		}
	default:
		return parseNamed(v, text)
	}
	return err
}

// parseNamed handles strings and integers under any type name.
func parseNamed(v reflect.Value, text string) error {
	if v.Kind() == reflect.String {
		if !utf8.ValidString(text) {
			return fmt.Errorf("must be UTF-8 text")
		}
		v.SetString(text)
		return nil
	}
	n, err := strconv.ParseInt(text, 10, 32)
	if err != nil {
		return fmt.Errorf("must be a whole number")
	}
	v.SetInt(n)
	return nil
}

var units = map[string]time.Duration{
	"ms": time.Millisecond, "s": time.Second, "m": time.Minute, "h": time.Hour, "d": 24 * time.Hour,
}

// parseDuration refuses a number without a unit if bare is 0.
func parseDuration(text string, bare time.Duration, allowed ...string) (time.Duration, error) {
	digits := strings.TrimRight(text, "msdh")
	unit, suffix := bare, text[len(digits):]
	n, err := strconv.ParseUint(digits, 10, 31)
	if err != nil || (suffix != "" || bare == 0) && !slices.Contains(allowed, suffix) {
		return 0, fmt.Errorf("must be a whole number, with a unit of %s", strings.Join(allowed, ", "))
	}
	if suffix != "" {
		unit = units[suffix]
	}
	if time.Duration(n) > math.MaxInt64/unit {
		return 0, fmt.Errorf("is too long")
	}
	return time.Duration(n) * unit, nil
}

func (p Param) check() error {
	v := reflect.Indirect(p.value)
	if enum := p.Tag.Get("enum"); enum != "" && !slices.Contains(strings.Split(enum, ","), v.String()) {
		return fmt.Errorf("must be one of %s", strings.ReplaceAll(enum, ",", ", "))
	}
	size, unit := 0.0, ""
	switch {
	case v.CanInt():
		size = float64(v.Int())
		if v.Type() == reflect.TypeFor[client.Millis]() {
			unit = " ms"
		}
	case v.CanFloat():
		size = v.Float()
	case v.Kind() == reflect.String:
		size, unit = float64(utf8.RuneCountInString(v.String())), " characters"
	case v.Kind() == reflect.Slice:
		size, unit = float64(v.Len()), " items"
	}
	if low, err := strconv.ParseFloat(p.Tag.Get("min"), 64); err == nil && size < low {
		return fmt.Errorf("must be at least %s%s", p.Tag.Get("min"), unit)
	}
	if high, err := strconv.ParseFloat(p.Tag.Get("max"), 64); err == nil && size > high {
		return fmt.Errorf("must be at most %s%s", p.Tag.Get("max"), unit)
	}
	return nil
}

// Normalize fills in defaults and checks every field. The daemon calls it on all that it receives.
func Normalize(params any) error {
	all := Params(params)
	hasEither := slices.ContainsFunc(all, func(p Param) bool { return p.Tag.Get("either") != "" && p.IsSet() })
	for _, p := range all {
		var err error
		switch {
		case p.IsSet():
			err = p.check()
		case p.String() != "":
			err = p.Set(p.String())
		case p.Required() && p.JSONName() != "-", p.Tag.Get("either") != "" && !hasEither:
			err = fmt.Errorf("is required")
		}
		if err != nil {
			return client.Errorf(client.InvalidParams, "%s %v", p.label(), err)
		}
	}
	return nil
}

// FormatDuration writes a duration as a flag takes it.
func FormatDuration(d time.Duration) string {
	for _, unit := range []string{"d", "h", "m", "s"} {
		if d%units[unit] == 0 {
			return fmt.Sprintf("%d%s", d/units[unit], unit)
		}
	}
	return fmt.Sprintf("%dms", d.Milliseconds())
}

// Pointer returns the field's address, for a decoder.
func (p Param) Pointer() any { return p.value.Addr().Interface() }
