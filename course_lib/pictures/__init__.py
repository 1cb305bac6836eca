"""Still pictures, as HTML and as text. `course_lib.views` gives them to the lessons."""
