"""The lessons' pictures and polls. A live figure takes the student's function, if there is one."""

from lsq_course.figures.charts import *
from lsq_course.figures.polls import *
from lsq_course.figures.topics.averaging import *
from lsq_course.figures.topics.conjugate import *
from lsq_course.figures.topics.convexity import *
from lsq_course.figures.topics.descent import *
from lsq_course.figures.topics.flops import *
from lsq_course.figures.topics.gradients import *
from lsq_course.figures.topics.gram import *
from lsq_course.figures.topics.line_search import *
from lsq_course.figures.topics.linear_models import *
from lsq_course.figures.topics.projection import *
from lsq_course.figures.topics.race import *
from lsq_course.figures.topics.risk import *
from lsq_course.figures.topics.stability import *
from lsq_course.figures.topics.stochastic import *
from lsq_course.figures.topics.variance_reduction import *
