AllCops:
  TargetRubyVersion: 3.1
  NewCops: enable
  SuggestExtensions: false
  Exclude:
    - "build*/**/*"
    - "dist/**/*"

Layout/LineLength:
  Max: 120

Style/StringLiterals:
  EnforcedStyle: double_quotes

Style/StringLiteralsInInterpolation:
  EnforcedStyle: double_quotes

# On an array, `x > 0` and `x == 0` give a mask, which `positive?` and `zero?` do not.
Style/NumericPredicate:
  Enabled: false

# On an array, `a[1..-1]` is the spelling that Numo programs use.
Style/SlicingWithRange:
  Enabled: false

# Formulas read best with the precedence of mathematics, and with its names.
Lint/AmbiguousOperatorPrecedence:
  Enabled: false

Naming/MethodParameterName:
  MinNameLength: 1

# Numo's names, such as log10 and expm1.
Naming/VariableNumber:
  Enabled: false

Style/Documentation:
  Exclude:
    - "tests/**/*"

# Arithmetic is method calls, so array code scores high without being complex.
Metrics/AbcSize:
  Max: 35
  Exclude:
    - "tests/**/*"

Metrics/MethodLength:
  Max: 25
  CountAsOne: [array, hash, heredoc]

Metrics/BlockLength:
  Max: 40
  CountAsOne: [array, hash, heredoc]

Metrics/ClassLength:
  Max: 350

Metrics/ModuleLength:
  Max: 350

Metrics/CyclomaticComplexity:
  Max: 12

Metrics/PerceivedComplexity:
  Max: 12

Metrics/ParameterLists:
  CountKeywordArgs: false

# The gems ask for Ruby 3.1, the oldest that Fumo is tested on, while the style stays that of 3.0.
Gemspec/RequiredRubyVersion:
  Enabled: false

Style/HashSyntax:
  EnforcedShorthandSyntax: either

# Ruby 3.3.0 rejects an anonymous block parameter that is used inside another block.
Naming/BlockForwarding:
  EnforcedStyle: explicit
