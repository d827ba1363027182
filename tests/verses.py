"""Lyrics written for the tests."""

COUNTRY = """My old truck is parked outside the honky tonk in Tennessee
Whiskey on the table and a cowboy hat for company
Mama raised me on the farm, daddy drove that dusty road
Lord I miss the little town and the country songs I know"""
METAL = """Darkness devours the souls of the damned, blood and fire consume the earth
Eternal death, the flesh of mankind rots in the abyss of hate
We rise from the ashes of war, and your gods will burn and bleed in hell"""
SPANISH = """Cuando cae la noche yo pienso en tus ojos y en el mar
pero tú ya no estás conmigo y no puedo olvidar
los días que fueron nuestros, quiero volver a empezar"""
REGGAETON = """Dale mami, esta noche hay perreo en la discoteca y yo quiero bailar contigo
tú tienes el flow, ella mueve la cintura, pégate más que el dj ya soltó el dembow"""
UNREADABLE = {
    "German": """Ich gehe durch die Stadt und denke nur an dich, was war das für ein Sommer
    in dem wir so jung waren, man will doch nie allein sein, komm zurück zu mir, oh baby""",
    "French": """Il y a dans la rue une chanson que tu me chantais le soir, on est bien
    ensemble mais le temps passe et je ne sais plus où tu es parti mon amour""",
    "Italian": """Quando scende la sera io penso a te e al mare, con una canzone nel cuore
    non mi lasciare solo in questa città, come il sole del mattino tu sei la mia vita""",
    "Portuguese": """Quando a noite chega eu penso em você e no mar, que saudade de tudo
    por que não volta para mim, meu coração está sempre te esperando nessa janela""",
    "Dutch": """Het is al laat en we lopen door de stad, ik weet niet of je van me houdt
    de regen valt in de gracht en alles was zo mooi toen jij nog bij me was""",
    "Polish": """To jest nasza noc i nikt nam jej nie zabierze, a ja czekam na ciebie
    we mgle nad rzeką, on już nie wróci do domu, więc śpiewam tylko dla gwiazd""",
    "Japanese": """夜空に光る 星を見上げて 君のことを 思い出している
    遠い町の 灯りが揺れて 涙がこぼれた
    I love you baby 風に乗せて この歌を 届けたいんだ 明日もきっと 会えるように 手を伸ばすよ
    桜の花が 散る前に もう一度だけ 名前を呼んで""",
}
