" Colours for shapec's .shape files. Where two patterns match at one place, the later one wins.
if exists('b:current_syntax')
  finish
endif

syntax match shapeOperator "->\|\.\.\|[-+*/%=]"
syntax match shapeOpen "?"
syntax match shapeNumber "\v<(0[xX][0-9a-fA-F_]+|\d[0-9_]*(\.\d+)?([eE][+-]?\d+)?)>"
syntax match shapeLabel "\v<\h\w*\ze\s*:"
syntax match shapeCall "\v<\h\w*\ze\s*\("
syntax match shapeElement
      \ "\v(:\s*|type\(\s*)@40<=<(b?f16|f32|f64|[iu](4|8|16|32|64)|bool|q[45]_[01]|q8_0|q[2-6]_k)>\ze\s*[[;)]"

" No word is reserved: a keyword begins a clause, and a name or a string follows it.
syntax match shapeKeyword nextgroup=shapeName skipwhite
      \ /\v((^|[;{}/])\s*)@80<=<(prefix|import|const|tensor|blob|view|convert|model|kernel|arena|step)>\ze(\s+\h|\s*")/
syntax match shapeName "\h\w*" contained

syntax match shapeEscape /\v\\(["\\/bfnrt]|u\x{4})/ contained
syntax region shapeString start=/"/ skip=/\\./ end=/"/ end=/$/ contains=shapeEscape
syntax match shapeComment "//.*" contains=@Spell
syntax match shapeDocumentation "////\@!.*" contains=@Spell
syntax region shapeComment start="/\*" end="\*/" contains=@Spell
syntax sync ccomment shapeComment

highlight default link shapeOperator Operator
highlight default link shapeOpen Constant
highlight default link shapeNumber Number
highlight default link shapeLabel Identifier
highlight default link shapeCall Function
highlight default link shapeElement Type
highlight default link shapeKeyword Keyword
highlight default link shapeName Typedef
highlight default link shapeEscape SpecialChar
highlight default link shapeString String
highlight default link shapeComment Comment
highlight default link shapeDocumentation SpecialComment

let b:current_syntax = 'shape'
