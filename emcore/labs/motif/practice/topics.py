"""The motif lab's exercises, by the IDs that addresses, seeds and tables of answers hold."""

from emcore.course.exercise_parts import Topic
from emcore.labs.motif.practice import exercises, reading_scores
from emcore.language import phrase

TOPICS = {
    "z": Topic(phrase("Motifs: a row of Z"), exercises.z_row, "1234"),
    "pwm": Topic(phrase("Motifs: a PWM column"), exercises.pwm_column, "ACGT"),
    "background": Topic(phrase("Motifs: the background"), exercises.background, "ACGT"),
    "chance": Topic(phrase("Motifs: real or chance?"), reading_scores.three_searches, "123"),
}
