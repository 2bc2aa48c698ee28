sources += files('calls.c', 'chains.c', 'formulas.c', 'lexemes.c', 'numbers.c', 'parser.c')

headers += {'formulas': files('formulas.h')}
