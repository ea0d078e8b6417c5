"""English and German words that show where a sentence starts, goes on or may end.

All are in lower case and without a final period.
"""

from labcoder.domain.documents import Language


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


# Never nouns or names, so a capital on one of them marks the start of a sentence.
OPENERS = {
    Language.ENGLISH: _words("""
        a after again all also although an another as at because before both but by each every
        finally first for from he her here his how however i if in instead it its last maybe
        most my next no not now on once one only our overall second she since so some that the
        their then there therefore these they this those thus to unfortunately using we what
        when which while why with you
    """),
    Language.GERMAN: _words("""
        ab aber alle allerdings als also am an anschließend auch auf aus außerdem bei beide beim
        bis da dabei dadurch dafür daher damit danach dann daraus das dazu dem den der deshalb
        die dies diese diesen dieser dieses dort durch ein eine einen er es für hier ich im in
        insgesamt jedoch jetzt leider man mit nach nun nur ohne sie so somit trotzdem um unser
        unsere vielleicht vom von vor warum was weil wenn wie wir während zu zudem zuerst zum
        zunächst zur
        beispielsweise dennoch deswegen ebenfalls folglich hierbei hierfür hierzu schließlich
        vermutlich wahrscheinlich zuletzt zwei drei vier fünf
    """),
}

# Likely to start a sentence even in lower case.
SURE_OPENERS = _words("i it our the then this we danach dann ich wir")

# The same without a space before them. None is also the end of a web address or a file's name.
UNSPACED_OPENERS = (SURE_OPENERS - {"it"}) | _words("""
    after also and because but there they when aber außerdem deshalb und weil
""")

# After a period these show that the word before it was shortened: "prop. to", "spec. heat".
CONTINUATIONS = _words("""
    are due energy has is of or per than to was were
    ist oder sind war
""")

# What follows one of these is a value, and no ordinal or initial: "The result is 4."
COPULAS = _words("= ≈ equals got is was were beträgt betrug ergab ergibt ist war")

# A line that stops at one of these is unfinished. Most German prepositions are missing because
# they also end sentences, as verb particles.
LINKING_WORDS = _words("""
    and at because but by for from into its of or our than the their to which with
    beim dass dem den der des die eine einem einen einer eines für im oder sowie und vom von
    weil zum zur
""")

# These stand before what they qualify, so they do not end a sentence.
LEADING_ABBREVIATIONS = {
    Language.ENGLISH: _words("approx appr aprox ca cf dr e.g eg i.e ie mr mrs prof viz vs w.r.t"),
    Language.GERMAN: _words("bspw bzgl bzw ca d.h dr evtl fr ggf hr inkl prof sog vgl vs z.b zzgl"),
}

# These end a sentence only when the next word shows it.
ABBREVIATIONS = {
    Language.ENGLISH: _words("""
        abs acc accel al amp ampl ans aq ave avg cal calc ch chap circ coef coeff comp conc const
        cont corr cos dec def deg dept deriv dev diam diff displ dist eq eqn eqns eqs equiv err esp
        est etc ex excl exp expt fig figs freq ga grad grav horiz inc incl init kin lin mag max meas
        min misc mod mol neg no nos num obs orig pend perp pg pos pp pred prev prob prop pt pts qty
        rad ref refs rel rep res resp sec secs sect sep sig sim sol soln spec sq st stat std stdev
        sys syst tab temp theo theor tot unc uncert val var vel vert vol wt
    """),
    Language.GERMAN: _words("""
        abb abh abs abschn abw allg anh anm anz aufg bd beschl bsp chem def durchschn eig einschl el
        elektr entspr etc exp ff gem ges geschw ggü gl grav hrsg insb insg kap kin konst konz lin
        lit lt magn math max mech min mind mio mittl mrd mögl neg nr od opt phys pos pot potent
        prakt prop quadr rel resp sek spez stat std syst tab temp theor therm ugf ungef urspr usw
        verm versch vol wg zus zw
    """),
}

# After a number these are units, whatever they abbreviate elsewhere.
UNITS = _words("""
    amp atm cm db deg ft h hr hrs hz in kg khz km kpa l lb lbs m ma mg mhz min mins ml mm mol mph
    ms mv nm ns oz pa rad rpm s sec secs sek std
""")

TIMES = _words("min sek std")

# Some write a period after every unit: "5 cm. long".
AFTER_MEASURES = _words("""
    above ago and apart at away before behind below between by deep each for from high in into is
    later long longer of off on or per tall than thick to was wide with
    bis breit den die entfernt gewartet hoch lang oder pro später und
""")

# "Table 2." ends a sentence, unless it opens a caption.
LABELS = _words("""
    eq equation experiment fig figure graph group lab part plot point question run section step tab
    table task trial
    abb abbildung aufgabe diagramm durchgang gl gleichung gruppe kapitel messung nr punkt schritt
    seite tabelle teil versuch
""")

# A German number with a period is an ordinal after these: "beim 2. Versuch".
BEFORE_ORDINALS = _words("""
    als am beim das dem den der des die ein eine einem einen einer im ins jede jedem jeden jeder
    jedes unser unsere unserem unseren unserer vom zum zur
""")

# Ordinary words that yasbd takes for abbreviations or brand names.
PLAIN_WORDS = _words("go long pen ring weg")
