// The tokens of PromQL. Every character belongs to some token, so all errors are the parser's.
lexer grammar PromqlLexer;

options { caseInsensitive = true; }

SPACE   : [ \t\r\n]+ -> skip;
COMMENT : '#' ~[\r\n]* -> skip;

NUMBER
    : (DIGITS ('.' DIGITS?)? | '.' DIGITS) ('e' [+-]? DIGITS)?
    | '0x' ('_'? [0-9a-f])+
    ;
DURATION options { caseInsensitive = false; } : ([0-9]+ ('ms' | [smhdwy]))+;
BAD_NUMBER : [0-9] [0-9a-z_.]*;
NON_FINITE : 'inf' | 'nan';

STRING
    : '"' (ESCAPE | ~["\\\n])* '"'
    | '\'' (ESCAPE | ~['\\\n])* '\''
    | '`' ~'`'* '`'
    ;
OPEN_QUOTE : ["'`];

AGGREGATOR
    : 'sum' | 'avg' | 'min' | 'max' | 'count' | 'group' | 'stddev' | 'stdvar'
    | 'topk' | 'bottomk' | 'quantile' | 'count_values' | 'limitk' | 'limit_ratio'
    ;
AND         : 'and';
OR          : 'or';
UNLESS      : 'unless';
ATAN2       : 'atan2';
BY          : 'by';
WITHOUT     : 'without';
ON          : 'on';
IGNORING    : 'ignoring';
GROUP_LEFT  : 'group_left';
GROUP_RIGHT : 'group_right';
BOOL        : 'bool';
OFFSET      : 'offset';
FILL        : 'fill' | 'fill_left' | 'fill_right';
EXTENSION   : 'anchored' | 'smoothed';

NAME            : [a-z_] [a-z0-9_]*;
NAME_WITH_COLON : [a-z_:] [a-z0-9_:]*;

PLUS          : '+';
MINUS         : '-';
TIMES         : '*';
DIVIDE        : '/';
MODULO        : '%';
POWER         : '^';
EQUAL         : '==';
NOT_EQUAL     : '!=';
LESS          : '<';
LESS_EQUAL    : '<=';
GREATER       : '>';
GREATER_EQUAL : '>=';
IS            : '=';
MATCHES       : '=~';
NOT_MATCHES   : '!~';
AT            : '@';
COMMA         : ',';
LEFT_PAREN    : '(';
RIGHT_PAREN   : ')';
LEFT_BRACE    : '{';
RIGHT_BRACE   : '}';
LEFT_BRACKET  : '[' -> pushMode(BRACKETS);
UNKNOWN       : .;

fragment DIGITS : [0-9] ('_'? [0-9])*;
fragment ESCAPE : '\\' ~'\n';

// Between brackets a colon comes before a step, and is never part of a name.
mode BRACKETS;

COLON               : ':';
RIGHT_BRACKET       : ']' -> popMode;
BRACKET_SPACE       : (SPACE | COMMENT) -> skip;
BRACKET_NUMBER      : NUMBER -> type(NUMBER);
BRACKET_DURATION    : DURATION -> type(DURATION);
BRACKET_BAD_NUMBER  : BAD_NUMBER -> type(BAD_NUMBER);
BRACKET_NAME        : NAME -> type(NAME);
BRACKET_PLUS        : [+] -> type(PLUS);
BRACKET_MINUS       : [-] -> type(MINUS);
BRACKET_TIMES       : [*] -> type(TIMES);
BRACKET_DIVIDE      : [/] -> type(DIVIDE);
BRACKET_MODULO      : [%] -> type(MODULO);
BRACKET_POWER       : [^] -> type(POWER);
BRACKET_COMMA       : [,] -> type(COMMA);
BRACKET_LEFT_PAREN  : [(] -> type(LEFT_PAREN);
BRACKET_RIGHT_PAREN : [)] -> type(RIGHT_PAREN);
BRACKET_UNKNOWN     : . -> type(UNKNOWN);
