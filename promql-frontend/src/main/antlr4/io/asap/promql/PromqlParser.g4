// PromQL as Prometheus 3 reads it. Syntax behind a feature flag is parsed so that it can be refused
// by name. Rules are left-factored, so an error is found at the first token that cannot be right.
parser grammar PromqlParser;

options { tokenVocab = PromqlLexer; }

query : expression EOF;

// From the tightest binding to the loosest.
expression
    : primary suffix*
    | <assoc = right> left=expression op=POWER modifiers right=expression
    | sign=(PLUS | MINUS) operand=expression
    | left=expression op=(TIMES | DIVIDE | MODULO | ATAN2) modifiers right=expression
    | left=expression op=(PLUS | MINUS) modifiers right=expression
    | left=expression op=(EQUAL | NOT_EQUAL | LESS | LESS_EQUAL | GREATER | GREATER_EQUAL)
        modifiers right=expression
    | left=expression op=(AND | UNLESS) modifiers right=expression
    | left=expression op=OR modifiers right=expression
    ;

primary
    : number
    | STRING
    | LEFT_PAREN expression RIGHT_PAREN
    | matchers
    | AGGREGATOR (grouping arguments | arguments grouping? | matchers)?
    | NAME (arguments | matchers)?
    | metricName matchers?
    ;

suffix
    : LEFT_BRACKET range=duration (COLON step=duration?)? RIGHT_BRACKET
    | OFFSET sign=(PLUS | MINUS)? durationTerm
    | AT (sign=(PLUS | MINUS)? number | NAME LEFT_PAREN RIGHT_PAREN)
    | EXTENSION
    ;

modifiers : BOOL? (matching=(ON | IGNORING) labels group?)? fill*;
group     : side=(GROUP_LEFT | GROUP_RIGHT) labels?;
fill      : FILL LEFT_PAREN (PLUS | MINUS)? number RIGHT_PAREN;

arguments : LEFT_PAREN (expression (COMMA expression)*)? RIGHT_PAREN;
grouping  : (BY | WITHOUT) labels;

labels : LEFT_PAREN (label (COMMA label)* COMMA?)? RIGHT_PAREN;
label  : labelName | NAME_WITH_COLON | STRING;

matchers : LEFT_BRACE (matcher (COMMA matcher)* COMMA?)? RIGHT_BRACE;
matcher  : labelName condition | STRING condition?;
condition : op=(IS | NOT_EQUAL | MATCHES | NOT_MATCHES) STRING;

duration
    : durationTerm
    | <assoc = right> left=duration op=POWER right=duration
    | sign=(PLUS | MINUS) operand=duration
    | left=duration op=(TIMES | DIVIDE | MODULO) right=duration
    | left=duration op=(PLUS | MINUS) right=duration
    ;

durationTerm
    : number
    | LEFT_PAREN duration RIGHT_PAREN
    | NAME LEFT_PAREN (duration (COMMA duration)*)? RIGHT_PAREN
    ;

number : NUMBER | DURATION | NON_FINITE;

metricName : NAME_WITH_COLON | AND | OR | UNLESS | BY | WITHOUT | OFFSET | FILL | EXTENSION;

labelName
    : NAME | NON_FINITE | AGGREGATOR | AND | OR | UNLESS | ATAN2 | BY | WITHOUT | ON | IGNORING
    | GROUP_LEFT | GROUP_RIGHT | BOOL | OFFSET | FILL | EXTENSION
    ;
