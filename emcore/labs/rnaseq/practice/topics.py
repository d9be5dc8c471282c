"""The RNA-seq lab's exercises, by the IDs that addresses, seeds and tables of answers hold."""

from emcore.course.exercise_parts import Topic
from emcore.labs.rnaseq.practice import exercises, reading_runs
from emcore.labs.rnaseq.practice.exercises import NAMES
from emcore.language import phrase

TOPICS = {
    "e-step": Topic(phrase("RNA-seq: an E-step"), exercises.e_step, NAMES),
    "m-step": Topic(phrase("RNA-seq: an M-step"), exercises.m_step, NAMES),
    "shares": Topic(phrase("RNA-seq: α and ρ"), exercises.conversion, NAMES),
    "iteration": Topic(phrase("RNA-seq: a whole iteration"), exercises.iteration, NAMES),
    "likelihood": Topic(phrase("RNA-seq: a log-likelihood"), exercises.likelihood),
    "result": Topic(phrase("RNA-seq: converged? decided?"), reading_runs.two_runs, ("maximum", "decided")),
}
