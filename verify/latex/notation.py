"""What LaTeX's commands mean."""

from __future__ import annotations

from verify.library import FUNCTIONS


def _commands(names: str) -> frozenset[str]:
    return frozenset(f"\\{name}" for name in names.split())


def _synonyms(table: dict[str, str]) -> dict[str, str]:
    return {command: meaning for meaning, names in table.items() for command in _commands(names)}


LETTERS = _commands(
    "alpha beta gamma delta epsilon zeta eta theta vartheta iota kappa varkappa lambda mu nu xi pi "
    "varpi rho varrho sigma varsigma tau upsilon phi varphi chi psi omega Gamma Delta Theta Lambda "
    "Xi Pi Sigma Upsilon Phi Psi Omega ell hbar"
)
ACCENTS = _commands("hat bar tilde check breve dot ddot vec underline mathring acute grave")
DEFINES, DEFINED = ":=", "=:"
SYNONYMS = _synonyms({
    "<=": "le leq leqslant leqq", ">=": "ge geq geqslant geqq", "!=": "ne neq", "<": "lt",
    ">": "gt", "<~": "lesssim", ">~": "gtrsim", DEFINED: "eqqcolon eqcolon",
    DEFINES: "coloneqq coloneq triangleq defeq eqdef", ":": "colon vcentcolon",
    "\\cdot": "times cdotp centerdot", "/": "div slash", "*": "ast star",
    "\\frac": "dfrac tfrac cfrac nicefrac sfrac", "\\binom": "dbinom tbinom",
    "\\epsilon": "varepsilon", "\\Gamma": "varGamma", "\\Delta": "varDelta", "\\Phi": "varPhi",
    "\\hat": "widehat", "\\bar": "overline widebar", "\\tilde": "widetilde", "\\top": "intercal",
    "\\implies": "Rightarrow Longrightarrow", "\\iff": "Leftrightarrow Longleftrightarrow",
    "\\to": "rightarrow longrightarrow", "\\neg": "lnot", "\\mod": "bmod",
    "\\dots": "ldots cdots dotsc dotsb dotsm", "\\quad": "qquad hfill",
    "\\{": "lbrace", "\\}": "rbrace", "[": "lbrack", "]": "rbrack", "(": "lparen", ")": "rparen",
    "|": "vert", "\\|": "Vert parallel", "\\\\": "cr newline",
    "\\because": "triangleright blacktriangleright rhd",
    "\\ref": "eqref cref Cref autoref cite citep citet",
})  # fmt: skip
COMPARISONS = frozenset({"<", "<=", "=", "!=", ">=", ">", "<~", ">~", "\\asymp"})
# Relations that state nothing which could be checked, each with the reason.
VAGUE = {
    **dict.fromkeys(_commands("approx simeq cong approxeq"), "states no error. Bound the error"),
    **dict.fromkeys(_commands("ll gg"), "states no constant. Write \\lesssim, or a bound"),
    **dict.fromkeys(_commands("preceq succeq prec succ"), "is no order of numbers. Write \\le"),
    **dict.fromkeys(_commands("subset subseteq supset supseteq notin"), "speaks of sets"),
    **dict.fromkeys(_commands("equiv doteq"), "may define or assert. Write = or :="),
    "\\sim": "may give a law or an asymptotic. A law goes in `given`, and a limit in \\lim",
    "\\propto": "states no constant. Write the constant",
    "\\to": "does not say what tends where. Write \\lim",
}
RELATIONS = COMPARISONS | {DEFINES, DEFINED, "\\in", *VAGUE}
CONNECTIVES = _commands("implies iff land lor")
OPERATORS = frozenset({"+", "-", "/", "*"}) | _commands("cdot vee wedge pm mp mod")
BIG_OPERATORS = _commands("sum prod int lim")

BRACKETS = {
    "(": ")", "[": "]", "\\{": "\\}", "\\langle": "\\rangle", "\\lfloor": "\\rfloor",
    "\\lceil": "\\rceil", "\\lvert": "\\rvert", "\\lVert": "\\rVert",
}  # fmt: skip
GROUPING = ("(", "[", "\\{")

FONTS = _synonyms({
    "rm": "mathrm operatorname operatornamewithlimits mathsf mathtt mathit rm sf tt it",
    "bold": "mathbf boldsymbol bm pmb bf", "cal": "mathcal mathscr cal",
    "bb": "mathbb mathbbm mathds Bbb", "frak": "mathfrak",
})  # fmt: skip
FONT_SWITCHES = _commands("rm sf tt it bf cal")
PROSE = _commands("text textrm textnormal textup textit textsf textsc texttt textbf mbox hbox emph")
SPACES = {"~"} | _commands(", ; : ! > / thinspace medspace thickspace enspace space") | {"\\ "}
INVISIBLE = _commands(
    "displaystyle textstyle scriptstyle limits nolimits nonumber notag qedhere qed allowbreak "
    "nobreak relax xspace protect strut mathstrut small footnotesize scriptsize normalsize tiny "
    "negthinspace negmedspace negthickspace displaybreak allowdisplaybreaks IEEEnonumber "
    "IEEEyesnumber IEEEyessubnumber delimsize noindent mathopen mathclose mathrel mathbin mathord "
    "mathop mathinner mathpunct MoveEqLeft"
)
# How many arguments are dropped, and whether one more follows, which is kept.
DECORATIONS = {
    **dict.fromkeys(
        _commands(
            "tag phantom hphantom vphantom hspace vspace mspace color intertext shortintertext "
            "footnote stepcounter refstepcounter noalign"
        ),
        (1, False),
    ),
    "\\addtocounter": (2, False),
    **dict.fromkeys(
        _commands("ensuremath boxed smash mathclap mathllap mathrlap lefteqn shoveleft shoveright"),
        (0, True),
    ),
    "\\textcolor": (1, True),
}

DISPLAYS = frozenset(
    {
        "equation", "align", "eqnarray", "gather", "multline", "alignat", "flalign",
        "displaymath", "IEEEeqnarray", "dmath",
    }
)  # fmt: skip
LAYOUTS = DISPLAYS | {"aligned", "split", "gathered", "alignedat", "multlined", "array", "math"}
WITH_COLUMNS = ("alignat", "alignedat", "array", "IEEEeqnarray")

# Those that are written as a word. `\gamma` and `\beta` are letters, and `\Gamma` is called.
NAMED_FUNCTIONS = {
    spelling: name
    for name, function in FUNCTIONS.items()
    for spelling in (name, *function.spellings)
    if f"\\{name}" not in LETTERS
} | {"ln": "log"}
RECIPROCALS = {"cot": "tan", "sec": "cos", "csc": "sin", "coth": "tanh", "sech": "cosh"}
OPERATOR_WORDS = frozenset({
    "exp", "log", "ln", "lg", "sin", "cos", "tan", "cot", "sec", "csc", "sinh", "cosh", "tanh",
    "coth", "arcsin", "arccos", "arctan", "min", "max", "sup", "inf", "Pr", "det", "dim", "gcd",
    "arg", "limsup", "liminf",
})  # fmt: skip
