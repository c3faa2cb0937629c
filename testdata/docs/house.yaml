rules:
  - {tag: Name, pattern: 'Dr\. (?P<entity>\p{Lu}\pL+)'}
  - {tag: Name, file: staff.txt}
  - {tag: City, file: towns.txt}
