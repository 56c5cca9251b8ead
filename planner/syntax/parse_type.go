package syntax

import "strconv"

func (p *parser) typeName() TypeName {
	defer p.ascend(p.descend())
	first := p.peek()
	if !first.isIdent() {
		p.expected("a type")
	}
	name := TypeName{Name: p.ident().Key()}
	switch {
	case first.text == "ROW" && p.at("("):
		name.Fields = enclosedList(p, p.rowField)
	case (first.text == "ARRAY" || first.text == "MAP") && (p.at("(") || p.at("<")):
		name.Fields = p.heldTypes(first.text == "MAP")
	default:
		p.scalarType(first, &name)
	}
	name.At = p.since(first)
	for p.peek().text == "ARRAY" {
		p.next()
		p.wrap()
		name = TypeName{At: p.since(first), Name: "array", Fields: []TypeField{{Type: name}}}
	}
	return name
}

// scalarType parses what follows the first word of a type that holds no other.
func (p *parser) scalarType(first token, name *TypeName) {
	switch {
	case first.text == "DOUBLE":
		p.accept("PRECISION")
	case (first.text == "CHARACTER" || first.text == "CHAR") && p.accept("VARYING"):
		name.Name = "varchar"
	case first.text == "QDIGEST" && p.accept("("):
		name.Name += "(" + p.typeName().Name + ")"
		p.expect(")")
	case first.text == "INTERVAL":
		from, to := p.intervalFields()
		name.Name += " " + from + " to " + to
	}
	if p.at("(") {
		name.Params = enclosedList(p, p.typeParameter)
	}
	if p.accept("WITH", "TIME", "ZONE") {
		name.Name += " with time zone"
	} else {
		p.accept("WITHOUT", "TIME", "ZONE")
	}
}

func (p *parser) typeParameter() int {
	n, err := strconv.ParseInt(p.source(p.peek().At), 10, 32)
	if err != nil {
		p.expected("a length, precision or scale")
	}
	p.next()
	return int(n)
}

// heldTypes parses one type or a pair, in parentheses or angle brackets.
func (p *parser) heldTypes(pair bool) []TypeField {
	closer := ")"
	if p.next().text == "<" {
		closer = ">"
	}
	held := []TypeField{{Type: p.typeName()}}
	if pair {
		p.expect(",")
		held = append(held, TypeField{Type: p.typeName()})
	}
	p.expect(closer)
	return held
}

// rowField parses [name] type. Only a quoted name keeps its case.
func (p *parser) rowField() (field TypeField) {
	first, second, third := p.peek().text, p.ahead(1).text, p.ahead(2).text
	switch {
	case !p.ahead(1).isIdent(), second == "WITHOUT", second == "PRECISION", second == "VARYING":
	case second == "ARRAY" && third != "(" && third != "<":
	case first == "INTERVAL" && third == "TO":
	case p.peek().kind == quotedToken:
		field.Name = p.ident()
	default:
		field.Name = p.ident()
		field.Name.Text = field.Name.Key()
	}
	field.Type = p.typeName()
	return field
}
