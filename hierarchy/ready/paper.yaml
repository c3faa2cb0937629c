# The five corpora of Beryozkin et al. (2019), with every tag that their files use.
# The tagloom project drew this from the corpora's documentation and the paper's section 5.1.
# The paper's own hierarchy is unpublished, and so is its reduction of the medical corpora's
# tags to 7, 17 and 6.
tags:
  Name: [Patient, Doctor, Username]
  Patient: [Relative, Initials] # i2b2 marks both as PATIENT
  # As in section 5.1, a Location in the news corpora may be a hospital.
  Location: [Geopolitical, Facility, Natural Place, Zip]
  Geopolitical: [City, State, Country]
  Facility: [Hospital, Street]
  Hospital: [Department, Room]
  Organization: []
  Date: [Year]
  Age: ["Age>90"] # i2b2 2006 and PhysioNet mark only the very old
  Contact: [Phone, Email, URL, IP Address]
  Phone: [Fax]
  ID: [SSN, Medical Record, Health Plan, Account, License, Vehicle, Device, Biometric]
  Profession: []
  Other Identifier: []
  Misc: [Nationality, Event, Product, Work of Art, Law, Language]
  Time: []
  Percent: []
  Money: []
  Quantity: []
  Ordinal: []
  Cardinal: []
tagsets:
  conll2003: {PER: Name, LOC: Location, ORG: Organization, MISC: Misc}
  ontonotes: {PERSON: Name, NORP: Nationality, FAC: Facility, ORG: Organization, GPE: Geopolitical,
              LOC: Natural Place, PRODUCT: Product, EVENT: Event, WORK_OF_ART: Work of Art, LAW: Law,
              LANGUAGE: Language, DATE: Date, TIME: Time, PERCENT: Percent, MONEY: Money,
              QUANTITY: Quantity, ORDINAL: Ordinal, CARDINAL: Cardinal}
  i2b2-2006: {PATIENT: Patient, DOCTOR: Doctor, HOSPITAL: Hospital, LOCATION: Location, DATE: Date,
              ID: ID, PHONE: Phone, AGE: "Age>90"}
  # LOCATION-OTHER and IDNUM are whatever the finer labels leave of Location and ID.
  i2b2-2014: {PATIENT: Patient, DOCTOR: Doctor, USERNAME: Username, PROFESSION: Profession,
              ROOM: Room, DEPARTMENT: Department, HOSPITAL: Hospital, ORGANIZATION: Organization,
              STREET: Street, CITY: City, STATE: State, COUNTRY: Country, ZIP: Zip, LOCATION-OTHER: Location,
              AGE: Age, DATE: Date, PHONE: Phone, FAX: Fax, EMAIL: Email, URL: URL, IPADDR: IP Address,
              SSN: SSN, MEDICALRECORD: Medical Record, HEALTHPLAN: Health Plan, ACCOUNT: Account,
              LICENSE: License, VEHICLE: Vehicle, DEVICE: Device, BIOID: Biometric, IDNUM: ID,
              OTHER: Other Identifier}
  physionet: {HCPName: Doctor, PTName: Patient, PTNameInitial: Initials, RelativeProxyName: Relative,
              Location: Location, Date: Date, DateYear: Year, Phone: Phone, Age: "Age>90",
              Other: Other Identifier}
