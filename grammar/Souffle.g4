// The syntax of Soufflé 2.5.
//
// The front end calls `statement` once for each statement, with SLL prediction, and reads the result through the
// labels alone: no parse tree is built. Alternatives are left-factored, so that nearly every decision takes one or two
// tokens. The exceptions are `(` or a FUNCTION at the start of a condition, and `min(` or `max(`.
grammar Souffle;

@lexer::members {
// Tells `.type T` from the qualified names `c.types` and `c.type(x)`.
bool endsDirective() {
  const size_t next = _input->LA(1);
  return next == EOF || !(std::isalnum(static_cast<int>(next)) || next == '_' || next == '?' || next == '(' || next == '.');
}

// A directive whose word is not reserved is one only where it cannot be the end of a qualified name: after a blank or
// a brace, and before a name that does not begin an atom.
bool isUnreservedDirective(std::string_view directive) {
  const auto is_blank = [](size_t byte) { return byte != EOF && std::isspace(static_cast<int>(byte)); };
  const auto is_in_name = [](size_t byte) {
    return byte != EOF && (std::isalnum(static_cast<int>(byte)) || byte == '_' || byte == '?' || byte == '.');
  };
  const size_t before = _input->LA(-1 - static_cast<ssize_t>(directive.size()));
  if ((before != EOF && before != '{' && before != '}' && !is_blank(before)) || !endsDirective()) return false;
  ssize_t at = 1;
  for (bool in_comment = false; _input->LA(at) != EOF; ++at) {
    const bool is_mark = _input->LA(at) == (in_comment ? '*' : '/') && _input->LA(at + 1) == (in_comment ? '/' : '*');
    if (!is_mark && !in_comment && !is_blank(_input->LA(at))) break;
    in_comment = in_comment != is_mark;
    at += is_mark ? 1 : 0;
  }
  if (!is_in_name(_input->LA(at)) || _input->LA(at) == '.') return false;
  while (is_in_name(_input->LA(at))) ++at;
  while (is_blank(_input->LA(at))) ++at;
  return _input->LA(at) != '(';
}

bool precedesParenthesis() {
  ssize_t at = 1;
  while (_input->LA(at) != EOF && std::isspace(static_cast<int>(_input->LA(at)))) ++at;
  return _input->LA(at) == '(';
}
}

program : statement* EOF ;

query : body=disjunction '.'? EOF ;

// A component's opening and its closing brace are statements of their own, so that its contents are read one
// statement at a time too. The front end matches them up.
statement
  : asClause=clause
  | asRelations=relationDeclaration
  | asType=typeDeclaration
  | asDirective=directive
  | asFunctor=functorDeclaration
  | asLattice=latticeDeclaration
  | asComponent=componentOpening
  | asClosing='}'
  | asInstance=instance
  | '.override' asOverride=IDENTIFIER
  | '.pragma' asPragma=STRING pragmaValue=STRING?
  | '.include' asInclude=STRING
  | asOnce='.once'
  | annotation
  | innerAnnotation
  ;

name : parts+=(IDENTIFIER | FUNCTION) ('.' parts+=(IDENTIFIER | FUNCTION))* ;

// Declarations. Unlike Soufflé's, their names may be qualified, so that an instance's statements can be written out.

typeDeclaration
  : '.type' id=name
    ( '<:' base=name
    | '=' (members+=name ('|' members+=name)* | record='[' fields=attributes ']' | branches+=branch ('|' branches+=branch)*)
    )?
  | ('.number_type' | '.symbol_type') id=name
  ;

branch : annotation* id=name '{' innerAnnotation* fields=attributes '}' ;

attributes : (items+=attribute (',' items+=attribute)*)? ;

attribute : annotation* id=IDENTIFIER ':' type=name (lattice='<' '>')? ;

relationDeclaration
  : '.decl' ids+=name (',' ids+=name)*
    ( '(' columns=attributes ')' | '=' 'debug_delta' '(' deltaOf=name ')' )
    qualifiers+=qualifier*
    ('choice-domain' domains+=choiceDomain (',' domains+=choiceDomain)*)?
  ;

qualifier
  : 'btree' | 'btree_delete' | 'brie' | 'eqrel' | 'inline' | 'no_inline' | 'magic' | 'no_magic' | 'overridable'
  | 'input' | 'output' | 'printsize'
  ;

choiceDomain : ids+=IDENTIFIER | '(' ids+=IDENTIFIER (',' ids+=IDENTIFIER)* ')' ;

functorDeclaration
  : '.functor' id=(IDENTIFIER | FUNCTION) '(' (parameters+=functorParameter (',' parameters+=functorParameter)*)? ')'
    ':' result=name stateful='stateful'?
  ;

functorParameter : annotation* (id=IDENTIFIER ':')? type=name ;

latticeDeclaration : '.lattice' type=name '<' '>' '{' entries+=latticeEntry (',' entries+=latticeEntry)* '}' ;

latticeEntry : id=IDENTIFIER '->' value=expression ;

directive
  : ('.input' | '.output' | '.printsize' | '.limitsize' | '.demand' | '.iterate')
    relations+=name (',' relations+=name)*
    ('(' (parameters+=parameter (',' parameters+=parameter)*)? ')')?
  ;

parameter : key=IDENTIFIER '=' value=(STRING | IDENTIFIER | INTEGER | 'true' | 'false') ;

componentOpening : '.comp' type=componentType ((':' | ',') bases+=componentType)* '{' ;

componentType : id=IDENTIFIER ('<' parameters+=IDENTIFIER (',' parameters+=IDENTIFIER)* '>')? ;

instance : '.init' id=IDENTIFIER '=' type=componentType ;

// Facts and rules

clause
  : heads+=atom
    ( '.'
    | ('<=' dominant=atom | (',' annotation* heads+=atom)*) ':-' innerAnnotation* body=disjunction '.'
      ('.plan' orders+=joinOrder (',' orders+=joinOrder)*)?
    )
  ;

joinOrder : version=INTEGER ':' '(' (atoms+=INTEGER (',' atoms+=INTEGER)*)? ')' ;

disjunction : parts+=conjunction (';' parts+=conjunction)* ;

conjunction : parts+=condition (',' parts+=condition)* ;

condition
  : negations+='!'*
    ( asAtom=atom
    | left=expression comparator=('=' | '!=' | '<' | '<=' | '>' | '>=') right=expression
    | test=('match' | 'contains') '(' left=expression ',' right=expression ')'
    | truth=('true' | 'false')
    | '(' group=disjunction ')'
    )
  ;

atom : relation=name '(' (arguments+=expression (',' arguments+=expression)*)? ')' ;

// From the tightest operator to the loosest.
expression
  : operand=primary
  | <assoc=right> left=expression op='^' right=expression
  | op=('-' | 'bnot' | 'lnot') right=expression
  | left=expression op=('*' | '/' | '%') right=expression
  | left=expression op=('+' | '-') right=expression
  | left=expression op=('bshl' | 'bshr' | 'bshru') right=expression
  | left=expression op='band' right=expression
  | left=expression op='bxor' right=expression
  | left=expression op='bor' right=expression
  | left=expression op='land' right=expression
  | left=expression op='lxor' right=expression
  | left=expression op='lor' right=expression
  ;

// The front end tells the alternatives apart by their first token.
primary
  : (IDENTIFIER | '_' | INTEGER | UNSIGNED | FLOAT | IP_ADDRESS | STRING | 'nil' | SOURCE_MACRO)
  | '(' operands+=expression ')'
  | '[' (operands+=expression (',' operands+=expression)*)? ']'
  | '$' (id=name '(' (operands+=expression (',' operands+=expression)*)? ')')?
  | 'as' '(' operands+=expression ',' id=name ')'
  | (INTRINSIC | FUNCTION | '@' id=name) '(' (operands+=expression (',' operands+=expression)*)? ')'
  | ('min' | 'max') '(' operands+=expression (',' operands+=expression)+ ')'
  | ('count' | ('min' | 'max' | 'sum' | 'mean') operands+=expression) ':' over=aggregateBody
  | '@@' id=name operands+=expression? ':' initial=expression ',' over=aggregateBody
  ;

aggregateBody : '{' group=disjunction '}' | asAtom=atom ;

// Annotations hold any tokens, with their brackets balanced.

annotation : '@[' tokenTree+ ']' ;

innerAnnotation : '@![' tokenTree+ ']' ;

tokenTree
  : '(' tokenTree* ')'
  | ('[' | '@[' | '@![') tokenTree* ']'
  | '{' tokenTree* '}'
  | ~('(' | ')' | '[' | '@[' | '@![' | ']' | '{' | '}' | UNCLOSED_STRING | UNCLOSED_COMMENT)
  ;

// Tokens

DOT_COMP : '.comp' {endsDirective()}? ;
DOT_DECL : '.decl' {endsDirective()}? ;
DOT_DEMAND : '.demand' {isUnreservedDirective(".demand")}? ;
DOT_FUNCTOR : '.functor' {endsDirective()}? ;
DOT_INCLUDE : '.include' {endsDirective()}? ;
DOT_INIT : '.init' {endsDirective()}? ;
DOT_INPUT : '.input' {endsDirective()}? ;
DOT_ITERATE : '.iterate' {isUnreservedDirective(".iterate")}? ;
DOT_LATTICE : '.lattice' {endsDirective()}? ;
DOT_LIMITSIZE : '.limitsize' {endsDirective()}? ;
DOT_NUMBER_TYPE : '.number_type' {endsDirective()}? ;
DOT_ONCE : '.once' {endsDirective()}? ;
DOT_OUTPUT : '.output' {endsDirective()}? ;
DOT_OVERRIDE : '.override' {endsDirective()}? ;
DOT_PRAGMA : '.pragma' {endsDirective()}? ;
DOT_PRINTSIZE : '.printsize' {endsDirective()}? ;
DOT_SYMBOL_TYPE : '.symbol_type' {endsDirective()}? ;
DOT_TYPE : '.type' {endsDirective()}? ;
DOT_PLAN : '.plan' {endsDirective()}? ;

AS : 'as' ;
BAND : 'band' ;
BNOT : 'bnot' ;
BOR : 'bor' ;
BRIE : 'brie' ;
BSHL : 'bshl' ;
BSHR : 'bshr' ;
BSHRU : 'bshru' ;
BTREE : 'btree' ;
BTREE_DELETE : 'btree_delete' ;
BXOR : 'bxor' ;
CHOICE_DOMAIN : 'choice-domain' ;
CONTAINS : 'contains' ;
COUNT : 'count' ;
DEBUG_DELTA : 'debug_delta' ;
EQREL : 'eqrel' ;
FALSE : 'false' ;
INLINE : 'inline' ;
INPUT : 'input' ;
LAND : 'land' ;
LNOT : 'lnot' ;
LOR : 'lor' ;
LXOR : 'lxor' ;
MAGIC : 'magic' ;
MATCH : 'match' ;
MAX : 'max' ;
MEAN : 'mean' ;
MIN : 'min' ;
NIL : 'nil' ;
NO_INLINE : 'no_inline' ;
NO_MAGIC : 'no_magic' ;
OUTPUT : 'output' ;
OVERRIDABLE : 'overridable' ;
PRINTSIZE : 'printsize' ;
STATEFUL : 'stateful' ;
SUM : 'sum' ;
TRUE : 'true' ;
INTRINSIC
  : 'autoinc' | 'cat' | 'ord' | 'range' | 'recursive_iteration_cnt' | 'strlen' | 'substr'
  | 'to_float' | 'to_number' | 'to_string' | 'to_unsigned'
  ;
SOURCE_MACRO : '__FILE__' | '__LINE__' | '__INCL__' ;

// These words are not reserved. Before a parenthesis they may still name a relation, a branch or a user's functor.
FUNCTION : ('abs' | 'ceil' | 'exp' | 'floor' | 'log' | 'round' | 'sqrt') {precedesParenthesis()}? ;

UNDERSCORE : '_' ;
IDENTIFIER : [a-zA-Z_?] [a-zA-Z0-9_?]* ;

INTEGER : DIGITS | '0x' [0-9a-fA-F]+ | '0b' [01]+ ;
UNSIGNED : INTEGER 'u' ;
FLOAT : DIGITS ('.' DIGITS EXPONENT? | EXPONENT) ;
IP_ADDRESS : DIGITS '.' DIGITS '.' DIGITS '.' DIGITS ;
STRING : '"' STRING_PART* '"' ;

fragment DIGITS : [0-9]+ ;
fragment EXPONENT : [eE] [+-]? DIGITS ;
fragment STRING_PART : ~["\\] | '\\' . ;

LEFT_PAREN : '(' ;
LEFT_BRACKET : '[' ;
LEFT_BRACE : '{' ;
ANNOTATION : '@[' ;
INNER_ANNOTATION : '@![' ;
RIGHT_PAREN : ')' ;
RIGHT_BRACKET : ']' ;
RIGHT_BRACE : '}' ;
ARROW : '->' ;
AT : '@' ;
AT_AT : '@@' ;
BANG : '!' ;
BAR : '|' ;
CARET : '^' ;
COLON : ':' ;
COMMA : ',' ;
DOLLAR : '$' ;
DOT : '.' ;
EQUAL : '=' ;
GREATER : '>' ;
GREATER_EQUAL : '>=' ;
IF : ':-' ;
LESS : '<' ;
LESS_EQUAL : '<=' ;
MINUS : '-' ;
NOT_EQUAL : '!=' ;
PERCENT : '%' ;
PLUS : '+' ;
SEMICOLON : ';' ;
SLASH : '/' ;
STAR : '*' ;
SUBTYPE : '<:' ;

// A line marker or a directive of the C preprocessor. The front end takes these out before the parser sees them.
HASH_LINE : '#' (~[\\\n] | '\\' '\r'? .)* ;

// Documentation comments (`///` and `//!`) are comments like any other, as they are after a C preprocessor.
SPACE : ([ \t\r\n\f\u000B]+ | '//' ~'\n'* | '/*' COMMENT_PART* '*'+ '/') -> skip ;

fragment COMMENT_PART : ~'*' | '*'+ ~[*/] ;

// Mistakes are tokens too, so that the lexer never fails.
UNCLOSED_STRING : '"' STRING_PART* ;
UNCLOSED_COMMENT : '/*' COMMENT_PART* '*'* ;
STRAY : . ;
