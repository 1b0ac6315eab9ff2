from django import template

from annotations.schemes import guidelines

register = template.Library()
register.filter("markdown", guidelines.as_html)
register.simple_tag(guidelines.news_for, name="scheme_news")
