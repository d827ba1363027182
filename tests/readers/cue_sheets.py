"""Cue sheets as rippers write them."""

IMAGE = """REM GENRE "Free Jazz"
REM DATE 1969
PERFORMER "Trio Légère"
TITLE "The "Blue" Room"
FILE "C:\\Rips\\image.wav" WAVE
  TRACK 01 AUDIO
    TITLE "Première"
    INDEX 01 00:00:00
  TRACK 02 AUDIO
    TITLE Second
    PERFORMER "A Guest"
    SONGWRITER "Ann Example"
    INDEX 00 00:07:00
    INDEX 01 00:08:00
  track 03 audio
    index 01 00:16:30
  TRACK 04 MODE1/2352
    INDEX 01 50:00:00
"""
FILE_A_TRACK = """TITLE "Docks"
PERFORMER "Quay Trio"
FILE 01.wav WAVE
  TRACK 01 AUDIO
    TITLE "One"
    INDEX 01 00:00:00
  TRACK 02 AUDIO
    TITLE "Two"
    INDEX 00 00:00:10
FILE "image.flac" WAVE
    INDEX 01 00:00:00
"""
ALL = IMAGE, FILE_A_TRACK
