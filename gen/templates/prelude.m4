m4_divert(-1)
Turns a template into a C function that writes it. This runs when shapec is built, so users' text
never passes through m4.

  TEMPLATE(write_macro(emitter *e, const char *name, int64_t value), <<<
  #define ${name} ${value}
  >>>)

  ${expression}   a string or an integer
  @if condition, @elif condition, @else, @for init; test; next, @end
  @do statement   usually a call of another template
  @# comment

Directives stand at the start of a line. They and placeholders hold no quotes or backslashes: C
computes, templates choose and repeat. The text stays quoted throughout, so m4 never reads it as
macros, and a misspelt placeholder or directive is a C error. Lines keep their numbers.

m4_changecom()
m4_changequote(<<<, >>>)

m4_define(<<<m4_rewrite>>>, <<<m4_patsubst(<<<<<<$1>>>>>>, <<<$2>>>, <<<$3>>>)>>>)

m4_define(<<<m4_directive>>>, <<<m4_rewrite(<<<$1>>>, <<<PUT("@$2\\n");>>>, <<<$3>>>)>>>)

m4_define(<<<TEMPLATE>>>, <<<m4_dnl
<<<#line>>> m4___line__ "m4___file__"
<<<static void $1 { (void)(">>>m4_dnl
m4_rewrite(m4_rewrite(
  m4_directive(m4_directive(m4_directive(m4_directive(m4_directive(m4_directive(m4_directive(
  m4_directive(
    m4_rewrite(m4_rewrite(<<<$2>>>, <<<\(["\]\)>>>, <<<\\\1>>>), <<<
>>>, <<<\\n");
PUT(">>>),
    <<<if \(.*\)>>>, <<<if (\1) {>>>),
    <<<elif \(.*\)>>>, <<<} else if (\1) {>>>),
    <<<else>>>, <<<} else {>>>),
    <<<for \(.*\)>>>, <<<for (\1) {>>>),
    <<<end>>>, <<<}>>>),
    <<<do \(.*\)>>>, <<<\1;>>>),
    <<<#.*>>>, <<<>>>),
    <<<.*>>>, <<<#error unknown directive>>>),
  <<<[$]{\([^}]*\)}>>>, <<<"); PUT(\1); PUT(">>>),
  <<<[$]{>>>, <<<" unclosed_placeholder ">>>)m4_dnl
<<<"); }>>>>>>)
m4_divert(0)m4_dnl
